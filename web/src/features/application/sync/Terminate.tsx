import { Button, Group, Modal, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { CircleStop } from 'lucide-react';
import { api, useAction } from '@/api';
import { GuardedButton } from '@/ui';
import { useAppCan, useScope } from '../context';

export function Terminate() {
  const { app, name, appNamespace } = useScope();
  const [opened, { open, close }] = useDisclosure();
  const terminate = useAction(
    () => api.DELETE('/api/v1/applications/{name}/operation', { params: { path: { name }, query: { appNamespace } } }),
    { onSuccess: close },
  );
  const ending = app.status?.operationState?.phase === 'Terminating';
  return (
    <>
      <GuardedButton
        variant="default"
        can={useAppCan('sync')}
        blocked={ending && 'It is being terminated'}
        leftSection={<CircleStop size={16} />}
        onClick={open}
      >
        Terminate
      </GuardedButton>
      <Modal opened={opened} onClose={close} title={`Terminate the sync of ${name}?`}>
        <Text>
          What it has applied stays, and hooks that still run are deleted. No automatic sync follows until there is a
          new commit.
        </Text>
        <Group justify="end" gap="xs" mt="md">
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
          <Button color="red" loading={terminate.isPending} onClick={() => terminate.mutate()}>
            Terminate
          </Button>
        </Group>
      </Modal>
    </>
  );
}
