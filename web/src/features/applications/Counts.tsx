import type { Schema } from '@/api';
import { joinValues, lookOf, useSetParams } from '@/ui';
import classes from './applications.module.css';

export function Counts({ counts, health, sync }: { counts?: Schema<'kedgeCounts'>; health: string[]; sync: string[] }) {
  return (
    <div className={classes.counts}>
      <Tally
        title="Health"
        counts={counts && (counts.health ?? {})}
        chosen={health}
        always={['Degraded', 'Missing', 'Progressing', 'Healthy']}
        order={['Degraded', 'Missing', 'Unknown', 'Progressing', 'Suspended', 'Healthy']}
      />
      <Tally
        title="Sync"
        counts={counts && (counts.sync ?? {})}
        chosen={sync}
        always={['OutOfSync', 'Unknown', 'Synced']}
        order={['OutOfSync', 'Unknown', 'Synced']}
      />
    </div>
  );
}

interface TallyProps {
  title: string;
  counts?: Record<string, number>;
  chosen: string[];
  order: string[];
  /** Those that keep their place at zero, so that a button does not move under the pointer. */
  always: string[];
}

function Tally({ title, counts, chosen, order, always }: TallyProps) {
  const setParams = useSetParams();
  const shown = order.filter((status) => always.includes(status) || counts?.[status] || chosen.includes(status));
  const toggle = (status: string) =>
    setParams({
      [title.toLowerCase()]: joinValues(
        chosen.includes(status) ? chosen.filter((other) => other !== status) : [...chosen, status],
      ),
    });
  return (
    <section className={classes.tally} aria-label={title}>
      <div className={classes.figures}>
        {shown.map((status) => {
          const { tone, Icon } = lookOf(status);
          const count = counts?.[status] ?? 0;
          return (
            <button
              key={status}
              className={classes.figure}
              aria-pressed={chosen.includes(status)}
              onClick={() => toggle(status)}
            >
              <span>
                <Icon size={14} color={count ? `var(--k-${tone})` : undefined} />
                {status}
              </span>{' '}
              <b data-zero={!count || undefined}>{counts ? count.toLocaleString('en') : '–'}</b>
            </button>
          );
        })}
      </div>
      <div className={classes.bar} aria-hidden>
        {shown.map(
          (status) =>
            Boolean(counts?.[status]) && (
              <i
                key={status}
                style={{ flexGrow: counts?.[status], background: `var(--k-${lookOf(status).tone}-fill)` }}
              />
            ),
        )}
      </div>
    </section>
  );
}
