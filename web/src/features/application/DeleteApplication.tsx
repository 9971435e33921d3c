import { Alert, Radio, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { api } from '@/api';
import { ConfirmDelete, Loading } from '@/ui';
import { useScope } from './context';
import { fates } from './model/deletion';
import { ObjectList } from './ObjectList';
import { useDiffs } from './queries';

export function DeleteApplication({ onClose }: { onClose: () => void }) {
  const { app, name, appNamespace, resources } = useScope();
  const [policy, setPolicy] = useState('foreground');
  const diffs = useDiffs();
  const cascade = policy !== 'keep';
  const query = { appNamespace, cascade, propagationPolicy: cascade ? policy : undefined };
  const remove = () => api.DELETE('/api/v1/applications/{name}', { params: { path: { name }, query } });
  const hooks = [...resources.values()]
    .filter((r) => r.role === 'hook')
    .map((r) => ({ ...r, stays: false, note: 'a hook, unless it has Delete=false' }));
  // One that cannot be compared is often the very one to delete. Its status still says what it has.
  const all = diffs.data
    ? [...fates(diffs.data.items ?? [], app.spec?.syncPolicy?.syncOptions ?? []), ...hooks]
    : [...resources.values()].filter((r) => r.sync).map((r) => ({ ...r, stays: false }));
  const set = app.metadata?.ownerReferences?.find((owner) => owner.kind === 'ApplicationSet')?.name;
  const parent = app.metadata?.annotations?.['argocd.argoproj.io/tracking-id']?.split(':')[0];

  return (
    <ConfirmDelete opened onClose={onClose} kind="Application" name={name} onConfirm={remove}>
      <Stack gap="sm">
        {set && <Alert color="yellow">The ApplicationSet {set} generates it, and will create it again.</Alert>}
        {!set && parent && parent !== name && (
          <Alert color="yellow">The Application {parent} deploys it, and will create it again at its next sync.</Alert>
        )}
        <Radio.Group value={policy} onChange={setPolicy} aria-label="Its resources">
          <Stack gap="xs">
            <Radio
              value="foreground"
              label="Delete its resources"
              description="Each goes once all that it owns has gone"
            />
            <Radio
              value="background"
              label="Delete its resources, without waiting"
              description="Kubernetes removes what they own afterwards"
            />
            <Radio
              value="keep"
              label="Keep its resources"
              description="They go on running, with nothing to manage them"
            />
          </Stack>
        </Radio.Group>
        {diffs.isPending ? (
          <Loading />
        ) : (
          <>
            <ObjectList title="Will be deleted" items={all.filter(({ stays }) => cascade && !stays)} />
            <ObjectList
              title="Will stay"
              items={cascade ? all.filter(({ stays }) => stays) : all.map((fate) => ({ ...fate, note: '' }))}
            />
            {!diffs.data && (
              <Text c="dimmed">
                It cannot be compared now, so this is what it last had. CRDs and resources with Delete=false stay.
              </Text>
            )}
            {diffs.data && all.length === 0 && <Text c="dimmed">It has no resources in the cluster.</Text>}
          </>
        )}
      </Stack>
    </ConfirmDelete>
  );
}
