import { ActionIcon, Button, Group, Stack, Text, Title } from '@mantine/core';
import { ArrowUp, ChevronRight, Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Cursor } from './cursor';
import classes from './forms.module.css';

/** A part of a page-long form: what it is about, beside its fields. */
export function Section({ title, about, children }: { title: string; about: ReactNode; children: ReactNode }) {
  return (
    <section className={classes.section} aria-label={title}>
      <div>
        <Title order={2}>{title}</Title>
        <Text c="dimmed" mt={4}>
          {about}
        </Text>
      </div>
      <Stack miw={0}>{children}</Stack>
    </section>
  );
}

/** Fields side by side, where there is room. */
export function Fields({ children }: { children: ReactNode }) {
  return <div className={classes.fields}>{children}</div>;
}

/** Fields that few need. They start open if they are `used`. */
export function More({ label, used = false, children }: { label: string; used?: boolean; children: ReactNode }) {
  const [open] = useState(used);
  return (
    <details className={classes.more} open={open}>
      <summary>
        <ChevronRight size={16} /> {label}
      </summary>
      <Stack mt="sm">{children}</Stack>
    </details>
  );
}

interface ListProps<T> {
  of: Cursor<T[]>;
  noun: string;
  /** A new item. It is an empty object by default. */
  blank?: T;
  children: (item: Cursor<T>, index: number) => ReactNode;
}

function Add<T>({ of, noun, blank }: Omit<ListProps<T>, 'children'>) {
  return (
    <Button
      size="compact-sm"
      variant="subtle"
      c="var(--k-accent)"
      className={classes.add}
      leftSection={<Plus size={14} />}
      onClick={() => of.push(blank ?? ({} as T))}
    >
      Add {noun}
    </Button>
  );
}

function Icon({ label, onClick, children }: { label: string; onClick: () => void; children: ReactNode }) {
  return (
    <ActionIcon variant="subtle" color="gray" aria-label={label} title={label} onClick={onClick}>
      {children}
    </ActionIcon>
  );
}

/** A list whose items each fit on a line. */
export function Rows<T>({ label, hint, children, ...list }: ListProps<T> & { label: string; hint?: ReactNode }) {
  return (
    <div role="group" aria-label={label} className={classes.rows}>
      <div>
        <Text fw={500}>{label}</Text>
        {hint && (
          <Text size="xs" c="dimmed">
            {hint}
          </Text>
        )}
      </div>
      {list.of.items().map((item, i) => (
        <div key={i} className={classes.row} data-later={i > 0 || undefined}>
          <div className={classes.cells}>{children(item, i)}</div>
          <Icon label={`Remove ${list.noun} ${i + 1}`} onClick={() => item.set(undefined)}>
            <X size={16} />
          </Icon>
        </div>
      ))}
      <Add {...list} />
    </div>
  );
}

/** A list whose items each need a box. */
export function Cards<T>({ children, ordered, ...list }: ListProps<T> & { ordered?: boolean }) {
  const values = list.of.value ?? [];
  // What a card keeps for itself must not pass to the item that takes its place.
  const [arrangement, setArrangement] = useState(0);
  const rearrange = (next: T[]) => {
    setArrangement(arrangement + 1);
    list.of.set(next);
  };
  const title = (i: number) => `${list.noun.replace(/^./, (first) => first.toUpperCase())} ${i + 1}`;
  // An ordered list is one of sources, of which there is always one.
  const bare = ordered && values.length === 1;
  return (
    <>
      {list.of.items().map((item, i) => (
        <Stack
          key={`${arrangement}/${i}`}
          role="group"
          aria-label={title(i)}
          className={bare ? undefined : classes.card}
        >
          {!bare && (
            <Group gap={4} mb={-8}>
              <Title order={3} flex={1}>
                {title(i)}
              </Title>
              {ordered && i > 0 && (
                <Icon
                  label={`Move ${list.noun} ${i + 1} up`}
                  onClick={() => rearrange(values.toSpliced(i - 1, 2, ...values.slice(i - 1, i + 1).reverse()))}
                >
                  <ArrowUp size={16} />
                </Icon>
              )}
              <Icon label={`Remove ${list.noun} ${i + 1}`} onClick={() => rearrange(values.toSpliced(i, 1))}>
                <X size={16} />
              </Icon>
            </Group>
          )}
          {children(item, i)}
        </Stack>
      ))}
      <Add {...list} />
    </>
  );
}
