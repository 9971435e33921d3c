import { Code, Group, Stack, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { CircleCheck, CircleX } from 'lucide-react';
import { useGet } from '@/api';
import { Fields, SelectField, TextField, useDraft } from '@/forms';
import { Panel } from '@/ui';

const choices = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, name]));
const resources = choices(
  'applications applicationsets logs exec projects repositories clusters certificates gpgkeys accounts',
);
const actions = choices('get create update delete sync override');

/** Asks which line of the policy decides a request: of `subject`, or else of the user. */
export function PermissionCheck({ subject }: { subject?: string }) {
  const [request, draft] = useDraft({ resource: 'applications', action: 'sync', object: 'default/web' });
  const [asked] = useDebouncedValue(request, 250);
  const { data, error } = useGet(
    '/api/kedge/v1/policy/decision',
    { query: { ...asked, subject } },
    { keepPrevious: true },
  );
  return (
    <Panel title="Try a permission">
      <Stack>
        <Fields>
          <SelectField of={draft.exact('action')} label="Action" choices={actions} />
          <SelectField of={draft.exact('resource')} label="Resource" choices={resources} />
          <TextField of={draft.exact('object')} label="Object" description="PROJECT/NAME, for an Application" />
        </Fields>
        <Group role="status" gap="xs" wrap="nowrap" align="start" mih={22} style={{ overflowWrap: 'anywhere' }}>
          {error && <Text c="dimmed">The policy could not be asked: {error.message}</Text>}
          {data && (
            <>
              {data.allowed ? (
                <CircleCheck size={20} color="var(--k-good)" />
              ) : (
                <CircleX size={20} color="var(--k-bad)" />
              )}
              <Text>
                <b>{data.allowed ? 'Allowed' : 'Refused'}</b>
                {data.line ? (
                  <>
                    {' '}
                    by <Code>{data.line}</Code>, line {data.lineNumber} of {data.source}
                  </>
                ) : (
                  ': no line of the policy covers it.'
                )}
              </Text>
            </>
          )}
        </Group>
      </Stack>
    </Panel>
  );
}
