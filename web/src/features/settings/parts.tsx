import { ActionIcon, Anchor, Button, Code, Group, Menu, Text, TextInput } from '@mantine/core';
import { Ellipsis, Plus, Search } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { Link, NavLink } from 'react-router';
import type { Schema } from '@/api';
import { useCan, useCanSome } from '@/session';
import { Empty, GuardedButton, GuardedMenuItem, Page } from '@/ui';
import classes from './settings.module.css';

const tabs = {
  projects: 'Projects',
  repos: 'Repositories',
  clusters: 'Clusters',
  certs: 'Certificates',
  gpgkeys: 'GPG keys',
  accounts: 'Accounts',
};

export const crumbsTo = (tab: keyof typeof tabs) => [
  { label: 'Settings', to: '/settings' },
  { label: tabs[tab], to: `/settings/${tab}` },
];

export function SettingsPage({ children }: { children: ReactNode }) {
  return (
    <Page title="Settings">
      <nav aria-label="Settings" className={classes.tabs}>
        {Object.entries(tabs).map(([path, label]) => (
          <NavLink key={path} to={`/settings/${path}`}>
            {label}
          </NavLink>
        ))}
      </nav>
      {children}
    </Page>
  );
}

interface AddProps {
  resource: string;
  to?: string;
  onClick?: () => void;
  /** For a page's second list. */
  quiet?: boolean;
  children: string;
}

/** The new object has no name yet, so it is enough that the user may create some. */
export function AddButton({ resource, quiet, ...props }: AddProps) {
  return (
    <GuardedButton
      size="xs"
      fz="sm"
      variant={quiet ? 'default' : 'filled'}
      leftSection={<Plus size={16} />}
      can={useCanSome(resource, 'create')}
      {...props}
    />
  );
}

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

interface ActionProps {
  needs: [resource: string, action: string, object: string];
  blocked?: string | false;
  onClick: () => void;
  children: string;
}

/** An item of an entry's menu. The policy is asked only once that opens. */
export function Action({ needs, ...props }: ActionProps) {
  const can = useCan(...needs);
  return (
    <GuardedMenuItem
      can={can}
      c={needs[1] === 'delete' && can.allowed && !props.blocked ? 'var(--k-bad)' : undefined}
      {...props}
    />
  );
}

export const failureOf = (state: Schema<'v1alpha1ConnectionState'> | undefined) =>
  state?.status === 'Failed' && state.message;

/** Patterns or names, each set apart. */
export function Chips({ values, none }: { values: (string | undefined)[] | null | undefined; none?: string }) {
  if (!values?.length)
    return (
      <Text span c="dimmed">
        {none}
      </Text>
    );
  return (
    <div className={classes.chips}>
      {values.map((value, i) => (
        <Code key={i}>{value}</Code>
      ))}
    </div>
  );
}

/** Joins the parts of a line of details that are there. */
export const joined = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(' · ');
