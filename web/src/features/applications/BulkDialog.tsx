import { Alert, Button, Checkbox, Group, Modal, Progress, Stack, Text } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { useEffect, useRef, useState } from 'react';
import { api, get, messageOf } from '@/api';
import { plural } from '@/ui';
import { idOf, type Summary } from './listing';
import { useLabel } from './parts';

export type Verb = 'Sync' | 'Refresh';

/** Over HTTP/1.1 a browser has six connections, and the list's stream takes one. */
const atOnce = 4;
const mostListed = 30;

const verbs = {
  Sync: {
    done: 'Began to sync',
    // It never prunes: that needs a list of what will go, which each Application's own page shows.
    run: ({ name = '', appNamespace, project }: Summary) =>
      api.POST('/api/v1/applications/{name}/sync', { params: { path: { name } }, body: { appNamespace, project } }),
  },
  Refresh: {
    done: 'Refreshed',
    run: ({ name = '', appNamespace }: Summary, hard: boolean) =>
      get('/api/v1/applications/{name}', {
        path: { name },
        query: { appNamespace, refresh: hard ? 'hard' : 'normal', fields: 'metadata.name' },
      }),
  },
};

interface Props {
  verb: Verb;
  apps: Summary[];
  /** Is told of those for which it worked, so that the others stay selected. */
  onDone: (apps: Summary[]) => void;
  onClose: () => void;
}

export function BulkDialog({ verb, apps, onDone, onClose }: Props) {
  const { done, run } = verbs[verb];
  const label = useLabel();
  const [hard, setHard] = useState(false);
  const [ended, setEnded] = useState<number>();
  const [failures, setFailures] = useState<[Summary, string][]>([]);
  const queue = useRef<Summary[]>([]);
  // Closing the dialog, or leaving the page, drops what has not begun.
  useEffect(() => () => void queue.current.splice(0), []);

  async function start() {
    const worked: Summary[] = [];
    queue.current = apps.toReversed();
    setEnded(0);
    const work = async () => {
      for (let app = queue.current.pop(); app; app = queue.current.pop()) {
        try {
          await run(app, hard);
          worked.push(app);
        } catch (error) {
          const failure: [Summary, string] = [app, messageOf(error)];
          setFailures((old) => [...old, failure]);
        }
        setEnded((count = 0) => count + 1);
      }
    };
    await Promise.all(Array.from({ length: atOnce }, work));
    onDone(worked);
    if (worked.length > 0)
      notifications.show({ color: 'teal', role: 'status', message: `${done} ${plural(worked.length, 'Application')}` });
    if (worked.length === apps.length) onClose();
  }

  const running = ended !== undefined && ended < apps.length;
  return (
    <Modal
      opened
      onClose={onClose}
      closeOnClickOutside={!running}
      title={`${verb} ${plural(apps.length, 'Application')}`}
      size="lg"
    >
      <Stack>
        <Text style={{ overflowWrap: 'anywhere' }}>
          {apps.slice(0, mostListed).map(label).join(', ')}
          {apps.length > mostListed && `, and ${(apps.length - mostListed).toLocaleString('en')} more`}
        </Text>
        {verb === 'Sync' ? (
          <Text c="dimmed">
            Objects that are no longer in Git stay. To prune them, sync on an Application's own page, which lists them
            first.
          </Text>
        ) : (
          <Checkbox
            label="Hard refresh"
            description="Render the manifests again, even if the commit is the same."
            checked={hard}
            disabled={ended !== undefined}
            onChange={(event) => setHard(event.currentTarget.checked)}
          />
        )}
        {running && <Progress aria-label="Progress" value={(100 * ended) / apps.length} />}
        {failures.length > 0 && (
          <Alert color="red" title={`That did not work for ${plural(failures.length, 'Application')}`}>
            {failures.slice(0, mostListed).map(([app, reason]) => (
              <Text key={idOf(app)}>
                <b>{label(app)}</b>: {reason}
              </Text>
            ))}
          </Alert>
        )}
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={onClose}>
            {ended === undefined ? 'Cancel' : running ? 'Stop' : 'Done'}
          </Button>
          {ended === undefined && (
            <Button data-autofocus onClick={() => void start()}>
              {verb}
            </Button>
          )}
        </Group>
      </Stack>
    </Modal>
  );
}
