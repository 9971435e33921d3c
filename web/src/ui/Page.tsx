import { Anchor, Box, Breadcrumbs, Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { Fragment, type ReactNode } from 'react';
import { Link } from 'react-router';
import classes from './ui.module.css';

interface PageProps {
  title: string;
  /** The pages above this one. */
  crumbs?: { label: string; to: string }[];
  badges?: ReactNode;
  actions?: ReactNode;
  description?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, crumbs, badges, actions, description, children }: PageProps) {
  useDocumentTitle(`${title} · Kedge`);
  return (
    <div className={classes.page}>
      <Stack gap={4}>
        {crumbs && (
          <nav aria-label="Breadcrumb">
            <Breadcrumbs fz="xs" separatorMargin={6}>
              {crumbs.map(({ label, to }) => (
                <Anchor key={to} component={Link} to={to} c="dimmed">
                  {label}
                </Anchor>
              ))}
            </Breadcrumbs>
          </nav>
        )}
        <Group justify="space-between" gap="sm" mih={36}>
          <Group gap="xs" miw={0}>
            <Title order={1} mr={4} lts="-0.02em" style={{ overflowWrap: 'anywhere' }}>
              {title}
            </Title>
            {badges}
          </Group>
          {actions && <Group gap="xs">{actions}</Group>}
        </Group>
        {description && (
          <Text component="div" c="dimmed">
            {description}
          </Text>
        )}
      </Stack>
      {children}
    </div>
  );
}

interface PanelProps {
  title?: ReactNode;
  actions?: ReactNode;
  /** No padding, for a table or an editor. */
  flush?: boolean;
  children?: ReactNode;
}

export function Panel({ title, actions, flush, children }: PanelProps) {
  return (
    <section className={classes.panel}>
      {(title || actions) && (
        <Group className={classes.panelHead} justify={title ? 'space-between' : 'end'} gap="xs">
          {title && <Title order={2}>{title}</Title>}
          {actions && <Group gap="xs">{actions}</Group>}
        </Group>
      )}
      <Box p={flush ? 0 : 'md'}>{children}</Box>
    </section>
  );
}

/** Labelled values. Those with no value are left out. */
export function Facts({ items }: { items: [label: string, value: ReactNode][] }) {
  return (
    <dl className={classes.facts}>
      {items.map(([label, value], i) =>
        value || value === 0 ? (
          <Fragment key={i}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ) : null,
      )}
    </dl>
  );
}
