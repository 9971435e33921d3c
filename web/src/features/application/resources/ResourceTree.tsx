import { useMediaQuery } from '@mantine/hooks';
import { Fragment, useMemo, useState } from 'react';
import { useScope } from '../context';
import { isFiltered, matcher, type ResourceFilter } from '../model/resources';
import { fold, narrow, rowsOf, type Item } from '../model/tree';
import classes from './tree.module.css';
import { TreeCard } from './TreeCard';
import { useVisibleRows } from './useVisibleRows';

const rowHeight = 62;
const nothing = new Map<string, boolean>();

export function ResourceTree({ filter }: { filter: ResourceFilter }) {
  const { branches } = useScope();
  const wide = useMediaQuery('(min-width: 62em)', true, { getInitialValueInEffect: false });
  // What was folded under one filter must not hide the matches of the next.
  const [choices, choose] = useState({ filter, chosen: nothing });
  const chosen = choices.filter === filter ? choices.chosen : nothing;
  const rows = useMemo(() => {
    const unfolded = isFiltered(filter);
    return rowsOf(fold(unfolded ? narrow(branches, matcher(filter)) : branches, { chosen, unfolded }), wide);
  }, [branches, filter, chosen, wide]);
  const { ref, from, to, above, below } = useVisibleRows<HTMLUListElement>(rows.length, rowHeight);
  const toggle = ({ id, open }: Item) => choose({ filter, chosen: new Map(chosen).set(id, !open) });

  return (
    <div className={classes.canvas} data-wide={wide || undefined}>
      <ul
        ref={ref}
        aria-label="Resource tree"
        className={classes.rows}
        style={{ paddingTop: above, paddingBottom: below }}
      >
        {rows.slice(from, to).map(({ items, rails }, i) => (
          <li
            key={items[0].id}
            style={{ height: rowHeight }}
            aria-level={rails.length + 1}
            aria-posinset={from + i + 1}
            aria-setsize={rows.length}
          >
            {rails.map((goesOn, level) => (
              <span
                key={level}
                className={classes.rail}
                data-root={level === 0 || undefined}
                data-on={goesOn || undefined}
                data-turn={level === rails.length - 1 || undefined}
              />
            ))}
            {items.map((item, j) => (
              <Fragment key={item.id}>
                <TreeCard item={item} onToggle={() => toggle(item)} />
                {j < items.length - 1 && (
                  <span className={classes.link} data-fork={item.children.length > 1 || undefined} />
                )}
              </Fragment>
            ))}
          </li>
        ))}
      </ul>
    </div>
  );
}
