import { Button, Group, SegmentedControl, Switch, UnstyledButton } from '@mantine/core';
import { useMediaQuery } from '@mantine/hooks';
import { ChevronRight, Equal, EyeOff, Minus, Pencil, Plus, RotateCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useParam } from '@/ui';
import classes from './ChangeList.module.css';
import { ManifestDiff } from './Code';
import type { Change } from './model/changes';
import { ObjectName } from './ObjectList';

const effects = {
  delete: { label: 'Delete', counted: 'to delete', Icon: Minus },
  recreate: { label: 'Recreate', counted: 'to delete and create again', Icon: RotateCw },
  unknown: { label: 'Masked', counted: 'that may change', Icon: EyeOff },
  update: { label: 'Change', counted: 'to change', Icon: Pencil },
  create: { label: 'Create', counted: 'to create', Icon: Plus },
  none: { label: 'Same', counted: 'the same', Icon: Equal },
};
const pageSize = 50;
/** Each open diff is an editor, so only the first few start open. */
const unfoldedAtFirst = 8;

/** "1 to delete, 2 to change". */
export function tally(changes: Change[]): string {
  return Object.entries(effects)
    .map(([effect, { counted }]) => [changes.filter((change) => change.effect === effect).length, counted] as const)
    .flatMap(([count, counted]) => (count > 0 ? `${count} ${counted}` : []))
    .join(', ');
}

function useDiffStyle() {
  const narrow = useMediaQuery('(max-width: 48em)', false, { getInitialValueInEffect: false });
  const [chosen, setMode] = useParam('diff');
  const [whole, setWhole] = useParam('whole');
  const mode = chosen === 'inline' || (narrow && chosen !== 'split') ? 'inline' : 'split';
  return { mode, setMode, compact: !whole, setWhole } as const;
}

export function DiffControls() {
  const { mode, setMode, compact, setWhole } = useDiffStyle();
  return (
    <Group gap="md">
      <Switch
        label="Whole file"
        checked={!compact}
        onChange={() => {
          setWhole(compact ? 'true' : '');
        }}
      />
      <SegmentedControl
        size="xs"
        aria-label="Layout of the diff"
        value={mode}
        onChange={setMode}
        data={[
          { value: 'split', label: 'Split' },
          { value: 'inline', label: 'Inline' },
        ]}
      />
    </Group>
  );
}

export function ChangeDiff({ change }: { change: Change }) {
  const { mode, compact } = useDiffStyle();
  return <ManifestDiff change={change} mode={mode} compact={compact} />;
}

interface Props {
  changes: Change[];
  unfolded?: boolean;
  /** Controls at either end of an object's line. */
  before?: (change: Change) => ReactNode;
  after?: (change: Change) => ReactNode;
}

export function ChangeList({ changes, unfolded = false, before, after }: Props) {
  const [shown, setShown] = useState(pageSize);
  return (
    <div>
      <ul className={classes.list} aria-label="Changes">
        {changes.slice(0, shown).map((change, i) => (
          <Entry
            key={change.key}
            change={change}
            unfolded={unfolded && i < unfoldedAtFirst}
            before={before?.(change)}
            after={after?.(change)}
          />
        ))}
      </ul>
      {changes.length > shown && (
        <Button
          variant="subtle"
          mt="xs"
          onClick={() => {
            setShown(shown + pageSize * 4);
          }}
        >
          Show more ({tally(changes.slice(shown))})
        </Button>
      )}
    </div>
  );
}

function Entry({
  change,
  unfolded,
  before,
  after,
}: {
  change: Change;
  unfolded: boolean;
  before: ReactNode;
  after: ReactNode;
}) {
  const [open, setOpen] = useState(unfolded);
  const { label, Icon } = effects[change.effect];
  return (
    <li>
      <div className={classes.line}>
        {before}
        <UnstyledButton
          className={classes.toggle}
          aria-expanded={open}
          onClick={() => {
            setOpen(!open);
          }}
        >
          <ChevronRight size={16} className={classes.chevron} aria-hidden />
          <span className={classes.effect} data-effect={change.effect}>
            <Icon size={12} aria-hidden />
            {label}
          </span>
          <ObjectName kind={change.kind} namespace={change.namespace} name={change.name} />
          <span className={classes.namespace}>{change.namespace}</span>
        </UnstyledButton>
        {after}
      </div>
      {open && (
        <div className={classes.diff}>
          <ChangeDiff change={change} />
        </div>
      )}
    </li>
  );
}
