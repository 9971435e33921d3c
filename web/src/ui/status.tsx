import {
  CircleArrowUp,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CirclePause,
  CircleStop,
  CircleX,
  HeartCrack,
  Heart,
  LoaderCircle,
  type LucideIcon,
} from 'lucide-react';
import classes from './ui.module.css';

/** Each has the colours `--k-TONE` and `--k-TONE-bg`. */
export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'calm';

const looks = new Map<string | undefined, [Tone, LucideIcon]>([
  ['Healthy', ['good', Heart]],
  ['Progressing', ['busy', LoaderCircle]],
  ['Degraded', ['bad', HeartCrack]],
  ['Suspended', ['calm', CirclePause]],
  ['Missing', ['warn', CircleDashed]],
  ['Synced', ['good', CircleCheck]],
  ['OutOfSync', ['warn', CircleArrowUp]],
  ['Pending', ['calm', CircleDashed]],
  ['Waiting', ['calm', CircleDashed]],
  ['Running', ['busy', LoaderCircle]],
  ['Terminating', ['warn', CircleStop]],
  ['Succeeded', ['good', CircleCheck]],
  ['Connected', ['good', CircleCheck]],
  ['Failed', ['bad', CircleX]],
  ['Error', ['bad', CircleX]],
]);

/** The colour and icon of a health, a sync status or a phase. Their names do not overlap. */
export function lookOf(status: string | undefined): { tone: Tone; Icon: LucideIcon } {
  const [tone, Icon] = looks.get(status) ?? ['calm', CircleHelp];
  return { tone, Icon };
}

export const healthTone = (status: string | undefined) => lookOf(status).tone;

interface Props {
  status: string | undefined;
  iconOnly?: boolean;
}

function Status({ status, iconOnly, of }: Props & { of: string }) {
  const { tone, Icon } = lookOf(status);
  const text = status || 'Unknown';
  const color = `var(--k-${tone})`;
  if (iconOnly) {
    return (
      <span
        className={classes.statusIcon}
        style={{ color }}
        role="img"
        aria-label={`${of}: ${text}`}
        title={`${of}: ${text}`}
      >
        <Icon size={16} />
      </span>
    );
  }
  return (
    <span className={classes.status} style={{ color, background: `var(--k-${tone}-bg)` }} title={of}>
      <Icon size={13} strokeWidth={2.4} />
      {text}
    </span>
  );
}

export const HealthBadge = (props: Props) => <Status of="Health" {...props} />;
export const SyncBadge = (props: Props) => <Status of="Sync" {...props} />;
export const ConnectionBadge = ({ status }: Props) => (
  <Status of="Connection" status={status === 'Successful' ? 'Connected' : status} />
);
export const PhaseBadge = (props: Props) => <Status of="Phase" {...props} />;
