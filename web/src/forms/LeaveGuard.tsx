import { Button, Group, Modal, Text } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import type { RefObject } from 'react';
import { useBlocker } from 'react-router';

interface Props {
  when: boolean;
  /** For a page that leaves in the very moment of its save, before `when` can follow. */
  released?: RefObject<boolean>;
}

/** Asks before a page with unsaved changes is left. A page can have only one. */
export function LeaveGuard({ when, released }: Props) {
  const leaving = useBlocker(
    ({ nextLocation }) => when && !released?.current && !nextLocation.pathname.endsWith('/login'),
  );
  useWindowEvent('beforeunload', (event) => {
    if (when) event.preventDefault();
  });
  return (
    <Modal opened={leaving.state === 'blocked'} onClose={() => leaving.reset?.()} title="Discard your changes?">
      <Text>They have not been saved.</Text>
      <Group justify="end" gap="xs" mt="md">
        <Button variant="default" data-autofocus onClick={() => leaving.reset?.()}>
          Keep editing
        </Button>
        <Button color="red" onClick={() => leaving.proceed?.()}>
          Discard
        </Button>
      </Group>
    </Modal>
  );
}
