import { Checkbox } from '@mantine/core';
import { Link } from 'react-router';
import { useSettings } from '@/session';
import { appPath, lookOf, sentence, shortRevision } from '@/ui';
import classes from './applications.module.css';
import { idOf, type Summary } from './listing';

export interface ViewProps {
  apps: Summary[];
  selected: Map<string, Summary>;
  onSelect: (apps: Summary[], on: boolean) => void;
}

export interface ItemProps extends Pick<ViewProps, 'onSelect'> {
  app: Summary;
  checked: boolean;
}

export function Choose({ app, checked, onSelect }: ItemProps) {
  return (
    <Checkbox
      size="xs"
      className={classes.choose}
      aria-label={`Select ${app.name}`}
      checked={checked}
      onChange={() => onSelect([app], !checked)}
    />
  );
}

/** Names an Application, with its namespace if that is not the usual one. */
export function useLabel() {
  const { controllerNamespace } = useSettings();
  return (app: Summary) => (app.appNamespace === controllerNamespace ? app.name : idOf(app));
}

export function Name({ app }: { app: Summary }) {
  const label = useLabel();
  return (
    <Link className={classes.name} to={appPath(app.appNamespace, app.name)}>
      {label(app)}
    </Link>
  );
}

/** Why it is not green. */
export function Cause({ app }: { app: Summary }) {
  if (!app.message) return null;
  return (
    <div className={classes.cause} title={app.message}>
      {sentence(app.message)}
    </div>
  );
}

const flags: [label: string, like: string, applies: (app: Summary) => unknown][] = [
  ['Needs approval', 'OutOfSync', (app) => app.needsApproval],
  ['Deleting', 'Terminating', (app) => app.deleting],
  ['Held', 'Suspended', (app) => app.held],
  ['Syncing', 'Running', (app) => app.operation === 'Running'],
  ['Sync failed', 'Failed', (app) => app.operation === 'Failed' || app.operation === 'Error'],
];

/** What is going on, beyond health and sync. */
export function Flag({ app }: { app: Summary }) {
  const [label, like] = flags.find(([, , applies]) => applies(app)) ?? [];
  if (!label) return null;
  const { tone, Icon } = lookOf(like);
  return (
    <span className={classes.flag} style={{ color: `var(--k-${tone})` }}>
      <Icon size={12} />
      {label}
    </span>
  );
}

export function sourceOf({ sources = [] }: Summary) {
  const [source = {}] = sources;
  const repo = source.repo
    ?.replace(/(\.git)?\/*$/, '')
    .split(/[/:]/)
    .at(-1);
  const what = source.chart || [repo, source.path !== '.' && source.path].filter(Boolean).join('/');
  const revisions = new Set([source.targetRevision || 'HEAD', shortRevision(source.revision ?? '')]);
  return {
    what: sources.length > 1 ? `${what} +${sources.length - 1}` : what,
    revision: [...revisions].filter(Boolean).map(shortRevision).join(' · '),
    title: sources.map(({ repo, path, chart }) => `${repo} ${chart ?? path ?? ''}`).join('\n'),
  };
}
