import { ArrowUpRight, ChevronDown, ChevronLeft, ChevronUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { appPath, HealthBadge, lookOf, SyncBadge } from '@/ui';
import { drawerOf, useScope, useSearchLink } from '../context';
import { KindIcon } from '../KindIcon';
import { counted, isApplication, remark, severity } from '../model/resources';
import type { Item } from '../model/tree';
import classes from './tree.module.css';

function Label({ kind, name, below }: { kind: string; name: string; below: ReactNode }) {
  // Siblings differ in the ends of their names, so the middle gives way.
  const cut = name.length > 16 ? name.length - 6 : name.length;
  return (
    <>
      <span className={classes.icon}>
        <KindIcon kind={kind} size={18} />
      </span>
      <span className={classes.label}>
        <span className={classes.name}>
          <span>{name.slice(0, cut)}</span>
          <span>{name.slice(cut)}</span>
        </span>
        <span className={classes.below}>{below}</span>
      </span>
    </>
  );
}

export function TreeCard({ item, onToggle }: { item: Item; onToggle: () => void }) {
  const { name, local } = useScope();
  const link = useSearchLink();
  if (item.type === 'root') {
    return (
      <div className={classes.card} data-root title={name}>
        <span className={classes.body}>
          <Label kind="Application" name={name} below="Application" />
        </span>
      </div>
    );
  }
  if (item.type === 'stack') {
    const title = counted(item.count, item.kind);
    return (
      <div className={classes.card} data-stack>
        <button type="button" className={classes.body} aria-expanded={item.open} aria-label={title} onClick={onToggle}>
          <Label kind={item.kind} name={title} below={item.idle ? 'with no Pods' : 'all well'} />
          {item.open ? <ChevronUp size={16} /> : <ChevronDown size={16} />}
        </button>
      </div>
    );
  }
  const { resource: r, size, worst } = item.branch;
  const trouble = r.health && r.health !== 'Healthy' ? r.health : r.sync;
  const title = `${r.kind} ${r.name}`;
  return (
    <div
      className={classes.card}
      data-tone={severity(r) > 0 ? lookOf(trouble).tone : undefined}
      data-absent={!r.uid || r.role === 'orphan' || undefined}
    >
      <Link
        className={classes.body}
        to={link(drawerOf(r.key))}
        preventScrollReset
        aria-label={[title, r.health, r.sync].filter(Boolean).join(', ')}
        title={[r.namespace ? `${r.namespace}/${r.name}` : r.name, r.message].filter(Boolean).join('\n')}
      >
        <Label kind={r.kind} name={r.name} below={[r.kind, remark(r)].filter(Boolean).join(' · ')} />
        {r.health && <HealthBadge status={r.health} iconOnly />}
        {r.sync && <SyncBadge status={r.sync} iconOnly />}
      </Link>
      {local && isApplication(r) && r.uid && (
        <Link
          className={classes.side}
          to={appPath(r.namespace, r.name)}
          aria-label={`Go to ${r.name}`}
          title={`Go to ${r.name}`}
        >
          <ArrowUpRight size={16} />
        </Link>
      )}
      {size > 0 && (
        <button
          type="button"
          className={classes.side}
          data-trouble={(!item.open && worst > 0) || undefined}
          aria-expanded={item.open}
          aria-label={`${counted(size, 'resource')} below ${title}`}
          onClick={onToggle}
        >
          {item.open ? <ChevronLeft size={14} className={classes.fold} /> : `+${size}`}
        </button>
      )}
    </div>
  );
}
