import { Handle, Position, type Node, type NodeProps } from '@xyflow/react';
import { Box, Ellipsis, Layers, OctagonPause } from 'lucide-react';
import { Link } from 'react-router';
import { appPath, HealthBadge, plural, sentence, setPath, SyncBadge } from '@/ui';
import type { Branch } from './forest';
import classes from './map.module.css';

const handles = (
  <>
    <Handle type="target" id="parent" position={Position.Left} isConnectable={false} />
    <Handle type="source" id="children" position={Position.Right} isConnectable={false} />
    <Handle type="target" id="needed" position={Position.Right} isConnectable={false} />
  </>
);

export function Card({ data: { branch } }: NodeProps<Node<{ branch: Branch }>>) {
  const { kind, name, appNamespace, cluster, wave = 0, health, sync, message } = branch.node;
  const isSet = kind === 'ApplicationSet';
  const Icon = isSet ? Layers : Box;
  const blocking = branch.blocks.length > 0;
  const title = [name, message && sentence(message), blocking && `Waited for by ${branch.blocks.join(', ')}`];
  return (
    <Link
      className={classes.card}
      data-blocking={blocking || undefined}
      to={(isSet ? setPath : appPath)(appNamespace, name)}
      title={title.filter(Boolean).join('\n')}
      draggable={false}
    >
      <Icon size={16} className={classes.kind} />
      <span className={classes.words}>
        <b>{name}</b>{' '}
        <small>
          {blocking && (
            <em>
              <OctagonPause size={12} /> Blocking
            </em>
          )}
          {(branch.inWaves || wave !== 0) && <span>wave {wave}</span>}
          <span>{isSet ? 'ApplicationSet' : cluster}</span>
        </small>
      </span>
      {health && <HealthBadge status={health} iconOnly />}
      {!isSet && <SyncBadge status={sync} iconOnly />}
      {handles}
    </Link>
  );
}

export function More({ data: { hidden, onOpen } }: NodeProps<Node<{ hidden: Branch[]; onOpen: () => void }>>) {
  const troubled = hidden.filter((branch) => branch.troubled).length;
  return (
    <button className={classes.card} data-more onClick={onOpen}>
      <Ellipsis size={16} className={classes.kind} />
      <span className={classes.words}>
        <b>{hidden.length.toLocaleString('en')} more</b>{' '}
        <small>{troubled ? `with ${plural(troubled, 'problem')}` : 'all well'}</small>
      </span>
      {handles}
    </button>
  );
}
