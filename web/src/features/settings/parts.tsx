import { Code, Text } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { NavLink } from 'react-router';
import type { Schema } from '@/api';
import { useCan, useCanSome } from '@/session';
import { GuardedButton, GuardedMenuItem, Page } from '@/ui';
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
