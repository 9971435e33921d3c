import { Alert, Button, Group, Text } from '@mantine/core';
import { useState } from 'react';
import { api, get, useAction } from '@/api';
import { LeaveGuard, rebaseOrThrow } from '@/forms';
import { parseYaml, toYaml, YamlEditor } from '@/ui/editor';
import { useScope } from '../context';
import { declared, parseManifest, type Manifest } from '../model/manifest';
import { mergePatch } from '../model/patch';
import { isSecret, type Resource } from '../model/resources';
import { automation } from '../model/sources';
import { useResourceParams } from '../queries';
import classes from './drawer.module.css';

interface Props {
  resource: Resource;
  original: Manifest;
  onClose: () => void;
}

/** Sends only the fields that were edited, and only if nobody else has changed those meanwhile. */
export function EditLive({ resource, original, onClose }: Props) {
  const { app } = useScope();
  const params = useResourceParams(resource);
  const [first] = useState(() => toYaml(declared(original)));
  const [text, setText] = useState(first);
  const save = useAction(
    async () => {
      const edited = parseYaml<Manifest>(text);
      const now = parseManifest((await get('/api/v1/applications/{name}/resource', params)).manifest) ?? {};
      const patch = mergePatch(declared(now), rebaseOrThrow(declared(original), edited, declared(now)));
      if (!patch) return;
      // A mask is valid base64, and would take the value's place.
      if (isSecret(resource) && /"\+{8,}"/.test(JSON.stringify(patch))) {
        throw new Error('A masked value cannot be moved or copied. Type the value itself.');
      }
      await api.POST('/api/v1/applications/{name}/resource', {
        params: { ...params, query: { ...params.query, patchType: 'application/merge-patch+json' } },
        body: JSON.stringify({
          ...patch,
          metadata: { ...(patch.metadata as object | undefined), resourceVersion: now.metadata?.resourceVersion },
        }),
      });
    },
    { success: `Saved ${resource.kind} ${resource.name}`, quiet: true, onSuccess: onClose },
  );
  const undoing = automation(app)?.selfHeal
    ? 'Self-heal will revert changes to what the source sets.'
    : 'The next sync will revert changes to what the source sets.';
  return (
    <div className={classes.fill}>
      <Group justify="space-between" gap="xs">
        <Text c="var(--k-warn)">
          {resource.role === 'managed' ? undoing : resource.role === 'owned' && 'Its owner may revert the edit.'}
        </Text>
        <Group gap="xs">
          <Button size="xs" variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button size="xs" disabled={text === first} loading={save.isPending} onClick={() => save.mutate()}>
            Save
          </Button>
        </Group>
      </Group>
      {save.error && (
        <Alert color="red" flex="none">
          {save.error.message}
        </Alert>
      )}
      <div className={classes.rest}>
        <YamlEditor value={text} onChange={setText} label="Edited manifest" height="100%" />
      </div>
      <LeaveGuard when={text !== first} />
    </div>
  );
}
