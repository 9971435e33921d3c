import { Accordion, Group, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Minus, Pencil, Plus } from 'lucide-react';
import { useState } from 'react';
import { api } from '@/api';
import { Empty, Loaded, Panel } from '@/ui';
import { DiffView, toYaml } from '@/ui/editor';
import { type AppSet, type Change, compare } from './model';

export const generate = async (applicationSet: AppSet) =>
  (await api.POST('/api/v1/applicationsets/generate', { body: { applicationSet } })).data?.applications ?? [];

const effects = {
  deleted: { Icon: Minus, color: 'var(--k-bad)' },
  created: { Icon: Plus, color: 'var(--k-good)' },
  changed: { Icon: Pencil, color: 'var(--k-warn)' },
};

const effectOf = ({ before, after }: Change) => (!after ? 'deleted' : !before ? 'created' : 'changed');

const shownAtOnce = 200;

/** Runs the generators of a draft, and shows what a save would do to the set's Applications. */
export function Preview({ draft, stored }: { draft: AppSet; stored?: AppSet }) {
  const [open, setOpen] = useState<string | null>(null);
  const preview = useQuery({
    queryKey: ['preview', draft],
    staleTime: 'static',
    gcTime: 0,
    async queryFn() {
      // The edit may be the mending of a set that does not generate. Then only the names that it has are known.
      const [generated, after] = await Promise.all([stored ? generate(stored).catch(() => []) : [], generate(draft)]);
      const existing = stored?.status?.resources?.map(({ name }) => ({ metadata: { name } })) ?? [];
      return { changes: compare([...existing, ...generated], after), total: after.length };
    },
  });
  return (
    <Loaded query={preview}>
      {({ changes, total }) => {
        const count = (effect: string) => changes.filter((change) => effectOf(change) === effect).length;
        const kept = total - count('created') - count('changed');
        return (
          <Panel
            flush
            title={`${count('created')} created, ${count('changed')} changed, ${count('deleted')} deleted, ${kept} unchanged`}
          >
            {changes.length === 0 && <Empty title="No Application would change" />}
            <Accordion value={open} onChange={setOpen}>
              {changes.slice(0, shownAtOnce).map((change) => {
                const { Icon, color } = effects[effectOf(change)];
                return (
                  <Accordion.Item key={change.name} value={change.name}>
                    <Accordion.Control icon={<Icon size={16} color={color} />}>
                      <Group gap="xs">
                        <Text span fw={500} style={{ overflowWrap: 'anywhere' }}>
                          {change.name}
                        </Text>
                        <Text span size="xs" c={color}>
                          {effectOf(change)}
                        </Text>
                      </Group>
                    </Accordion.Control>
                    <Accordion.Panel>
                      {open === change.name && (
                        <DiffView
                          label={change.name}
                          mode="inline"
                          before={toYaml(change.before)}
                          after={toYaml(change.after)}
                        />
                      )}
                    </Accordion.Panel>
                  </Accordion.Item>
                );
              })}
            </Accordion>
            {changes.length > shownAtOnce && (
              <Text c="dimmed" p="md">
                The other {changes.length - shownAtOnce} are not listed.
              </Text>
            )}
            {stored && changes.length > 0 && (
              <Text size="xs" c="dimmed" px="md" py="sm">
                The set's policy, its ignored fields and the deletion guard may hold some of this back.
              </Text>
            )}
          </Panel>
        );
      }}
    </Loaded>
  );
}
