import { Combobox, Group, Modal, Text, TextInput, useCombobox } from '@mantine/core';
import { Box, Folders, Layers, Plus, Search, Settings, type LucideIcon } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { useGet } from '@/api';
import { appPath, HealthBadge, setPath, SyncBadge } from '@/ui';
import { sections } from './sections';
import classes from './shell.module.css';

interface Hit {
  label: string;
  to: string;
  Icon: LucideIcon;
  detail?: ReactNode;
}

const pages: Hit[] = [
  ...sections,
  { label: 'New application', to: '/new-application', Icon: Plus },
  ...Object.entries({
    Projects: 'projects',
    Repositories: 'repos',
    Clusters: 'clusters',
    Certificates: 'certs',
    'GPG keys': 'gpgkeys',
    Accounts: 'accounts',
  }).map(([label, path]) => ({ label, to: `/settings/${path}`, Icon: Settings })),
];

const names = { query: { fields: 'items.metadata.name,items.metadata.namespace' } };

function useHits(search: string) {
  // With a search, enough come that the nearest name is among them.
  const query = { 'filter.search': search, sort: 'problems', pageSize: search ? 100 : 5 };
  const apps = useGet('/api/kedge/v1/summaries', { query }, { keepPrevious: true });
  const sets = useGet('/api/v1/applicationsets', names);
  const projects = useGet('/api/v1/projects', names);
  const groups: Record<string, Hit[] | undefined> = {
    Applications: apps.data?.items?.map(({ name = '', appNamespace, cluster, health, sync }) => ({
      label: name,
      to: appPath(appNamespace, name),
      Icon: Box,
      detail: (
        <>
          <Text size="xs" truncate maw="30%">
            {cluster}
          </Text>
          <HealthBadge status={health} iconOnly />
          <SyncBadge status={sync} iconOnly />
        </>
      ),
    })),
    ApplicationSets: search
      ? sets.data?.items?.map(({ metadata: { name = '', namespace } = {} }) => ({
          label: name,
          to: setPath(namespace, name),
          Icon: Layers,
        }))
      : [],
    Projects: search
      ? projects.data?.items?.map(({ metadata: { name = '' } = {} }) => ({
          label: name,
          to: `/settings/projects/${name}`,
          Icon: Folders,
        }))
      : [],
    Pages: pages,
  };
  const begins = ({ label }: Hit) => Number(label.toLowerCase().startsWith(search));
  const nearest = (hits: Hit[] = []) =>
    hits
      .filter(({ label }) => label.toLowerCase().includes(search))
      .sort((a, b) => (search ? begins(b) - begins(a) || a.label.length - b.label.length : 0))
      .slice(0, 6);
  const found = Object.entries(groups).map(([group, hits]) => ({ group, hits: nearest(hits) }));
  return { found: found.filter(({ hits }) => hits.length > 0), busy: apps.isFetching, error: apps.error };
}

export function Palette({ onClose }: { onClose: () => void }) {
  const [text, setText] = useState('');
  const { found, busy, error } = useHits(text.trim().toLowerCase());
  const navigate = useNavigate();
  const combobox = useCombobox({ opened: true });
  const selectFirst = useEffectEvent(() => void combobox.selectFirstOption());
  const listed = found.flatMap(({ hits }) => hits.map(({ to }) => to)).join();
  useEffect(() => selectFirst(), [listed]);

  return (
    <Modal.Root opened onClose={onClose} size="lg" yOffset="12dvh" padding="xs">
      <Modal.Overlay backgroundOpacity={0.45} />
      <Modal.Content aria-label="Search">
        <Modal.Body>
          <Combobox
            store={combobox}
            onOptionSubmit={(to) => {
              onClose();
              void navigate(to);
            }}
          >
            <Combobox.EventsTarget withExpandedAttribute>
              <TextInput
                data-autofocus
                role="combobox"
                variant="unstyled"
                size="md"
                aria-label="Search"
                placeholder="Applications, sets, projects and pages"
                leftSection={<Search size={18} />}
                value={text}
                onChange={(event) => setText(event.currentTarget.value)}
                onKeyDown={(event) => event.key === 'Escape' && onClose()}
              />
            </Combobox.EventsTarget>
            <Combobox.Options aria-label="Results" className={classes.results}>
              {found.map(({ group, hits }) => (
                <Combobox.Group key={group} label={group}>
                  {hits.map(({ label, to, Icon, detail }) => (
                    <Combobox.Option key={to} value={to}>
                      <Group gap="xs" wrap="nowrap">
                        <Icon size={16} />
                        <Text truncate flex={1}>
                          {label}
                        </Text>
                        {detail}
                      </Group>
                    </Combobox.Option>
                  ))}
                </Combobox.Group>
              ))}
            </Combobox.Options>
          </Combobox>
          {(error || found.length === 0) && (
            <Text c="dimmed" ta="center" p="md" role="status">
              {error?.message ?? (busy ? 'Searching…' : 'Nothing has that name.')}
            </Text>
          )}
        </Modal.Body>
      </Modal.Content>
    </Modal.Root>
  );
}
