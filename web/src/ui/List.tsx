import { ActionIcon, Anchor, Button, Group, Menu, Text, TextInput } from '@mantine/core';
import { Ellipsis, Search } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import classes from './list.module.css';
import { Empty } from './states';

interface ListProps<T> {
  items: T[] | null | undefined;
  /** What tells an item from the others, and what a search looks in. */
  words: (item: T) => (string | undefined)[];
  empty: ReactNode;
  search?: string;
  children: (item: T) => ReactNode;
}

const searchAbove = 8;
const pageSize = 50;

/** Entries that wrap on a narrow screen. A long list gets a filter, and is shown in parts. */
export function List<T>({ items, words, empty, search: sought = '', children }: ListProps<T>) {
  const [search, setSearch] = useState(sought);
  const [limit, setLimit] = useState(pageSize);
  if (!items?.length) return empty;
  const seen = new Map<string, number>();
  const matching = items.flatMap((item) => {
    const text = words(item).join(' ');
    // Two Secrets may register the same thing.
    seen.set(text, (seen.get(text) ?? 0) + 1);
    return text.toLowerCase().includes(search.trim().toLowerCase()) ? [{ item, key: `${text} ${seen.get(text)}` }] : [];
  });
  return (
    <>
      {(items.length > searchAbove || search || sought) && (
        <TextInput
          type="search"
          aria-label="Filter"
          placeholder="Filter"
          maw={360}
          mx="md"
          mt="sm"
          leftSection={<Search size={16} />}
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      {matching.length === 0 && <Empty title="Nothing matches" icon={<Search size={20} />} />}
      <ul className={classes.list}>
        {matching.slice(0, limit).map(({ item, key }) => (
          <Fragment key={key}>{children(item)}</Fragment>
        ))}
      </ul>
      {matching.length > limit && (
        <Button m="md" mt={0} variant="default" onClick={() => setLimit(limit * 4)}>
          Show more of {matching.length}
        </Button>
      )}
    </>
  );
}

interface EntryProps {
  name: string;
  to?: string;
  detail?: ReactNode;
  /** What is wrong with it. */
  fault?: string | false;
  facts?: ReactNode;
  /** Actions, as a menu. */
  menu?: ReactNode;
}

export function Entry({ name, to, detail, fault, facts, menu }: EntryProps) {
  return (
    <li className={classes.entry}>
      <div className={classes.body}>
        <div>
          <Text component="div" fw={500}>
            {to ? (
              <Anchor component={Link} to={to}>
                {name}
              </Anchor>
            ) : (
              name
            )}
          </Text>
          {detail && (
            <Text component="div" size="xs" c="dimmed">
              {detail}
            </Text>
          )}
          {fault && (
            <Text size="xs" c="var(--k-bad)" mt={2}>
              {fault}
            </Text>
          )}
        </div>
        {facts && <Group gap="xs">{facts}</Group>}
      </div>
      {menu && (
        <Menu>
          <Menu.Target>
            <ActionIcon variant="subtle" color="gray" aria-label={`Actions for ${name}`}>
              <Ellipsis size={16} />
            </ActionIcon>
          </Menu.Target>
          <Menu.Dropdown miw={160}>{menu}</Menu.Dropdown>
        </Menu>
      )}
    </li>
  );
}

/** Joins the parts of a line of details that are there. */
export const joined = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(' · ');
