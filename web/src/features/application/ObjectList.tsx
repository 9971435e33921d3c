import { Text } from '@mantine/core';
import { KindIcon } from './KindIcon';
import type { Ref } from './model/resources';
import classes from './ObjectList.module.css';

export function ObjectName({ kind, namespace, name }: Ref) {
  return (
    <span className={classes.name} title={namespace ? `${namespace}/${name ?? ''}` : name}>
      <KindIcon kind={kind} />
      <span>
        <Text span c="dimmed">
          {kind}{' '}
        </Text>
        {name}
      </span>
    </span>
  );
}

/** What a deletion takes or spares. It is never cut short, so it scrolls. */
export function ObjectList({ title, items }: { title: string; items: (Ref & { key: string; note?: string })[] }) {
  if (items.length === 0) return null;
  return (
    <div>
      <Text fw={600} mb={4}>
        {title} ({items.length})
      </Text>
      <ul className={classes.list} aria-label={title} tabIndex={0}>
        {items.map(({ key, note, ...ref }) => (
          <li key={key}>
            <ObjectName {...ref} />
            <Text span size="xs" c="dimmed">
              {note || ref.namespace}
            </Text>
          </li>
        ))}
      </ul>
    </div>
  );
}
