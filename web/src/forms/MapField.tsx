import { useState } from 'react';
import { Cursor } from './cursor';
import { TextField } from './fields';
import { Rows } from './layout';
import { same } from './merge';

interface Pair {
  key?: string;
  value?: string;
}

const toMap = (pairs: Pair[]) =>
  Object.fromEntries(pairs.flatMap(({ key, value = '' }) => (key ? [[key, value]] : [])));

/** Keys and values. A row that the map cannot hold yet stays in the form, and stops its save. */
export function MapField({ of, ...props }: { of: Cursor<Record<string, string>>; label: string; noun: string }) {
  const [typed, setTyped] = useState<Pair[]>([]);
  const map = of.value ?? {};
  const pairs = same(toMap(typed), map) ? typed : Object.entries(map).map(([key, value]) => ({ key, value }));
  const rows = new Cursor<Pair[]>(pairs, (next = []) => {
    setTyped(next);
    of.set(toMap(next));
  });
  const faultOf = ({ key, value }: Pair = {}) => {
    if (!key) return value ? 'This value needs a key.' : '';
    return pairs.filter((pair) => pair.key === key).length > 1 ? 'This key is there twice.' : '';
  };
  return (
    <Rows of={rows} {...props}>
      {(row) => (
        <>
          <TextField
            of={row.at('key')}
            label="Key"
            error={faultOf(row.value)}
            ref={(input) => input?.setCustomValidity(faultOf(row.value))}
          />
          <TextField of={row.at('value')} label="Value" />
        </>
      )}
    </Rows>
  );
}
