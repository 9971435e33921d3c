import { Clock, FolderGit2, Folders, Server } from 'lucide-react';
import { memo } from 'react';
import { Ago, HealthBadge, SyncBadge } from '@/ui';
import classes from './applications.module.css';
import { idOf } from './listing';
import { Cause, Choose, Flag, Name, sourceOf, type ItemProps, type ViewProps } from './parts';

export function Tiles({ apps, selected, onSelect }: ViewProps) {
  return (
    <ul className={classes.tiles} aria-label="Applications">
      {apps.map((app) => (
        <Tile key={idOf(app)} app={app} checked={selected.has(idOf(app))} onSelect={onSelect} />
      ))}
    </ul>
  );
}

const Tile = memo(function Tile(props: ItemProps) {
  const { app, checked } = props;
  const source = sourceOf(app);
  const facts = [
    ['Project', Folders, app.project],
    ['Destination', Server, [app.cluster, app.namespace].filter(Boolean).join(' / ')],
    ['Source', FolderGit2, source.what],
    [
      'Last sync',
      Clock,
      <>
        {app.operationStartedAt ? <Ago time={app.operationStartedAt} /> : 'never'} · {source.revision}
      </>,
    ],
  ] as const;
  return (
    <li className={classes.tile} data-selected={checked || undefined}>
      <div className={classes.tileHead}>
        <Name app={app} />
        <Choose {...props} />
      </div>
      <div className={classes.badges}>
        <HealthBadge status={app.health} />
        <SyncBadge status={app.sync} />
        <Flag app={app} />
      </div>
      <Cause app={app} />
      <div className={classes.tileFacts}>
        {facts.map(([label, Icon, value]) => (
          <div key={label}>
            <Icon size={14} role="img" aria-label={label} />
            <span className={classes.line}>{value}</span>
          </div>
        ))}
      </div>
    </li>
  );
});
