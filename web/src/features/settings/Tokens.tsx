import { Badge, Button, CopyButton, Group, Stack, Text, Textarea } from '@mantine/core';
import { useState } from 'react';
import { Form, FormDialog, SelectField, TextField, useDraft } from '@/forms';
import { Ago, ConfirmDelete, GuardedMenuItem } from '@/ui';
import type { Permission } from '@/session';
import { Entry, List } from '@/ui/List';

/** Times are seconds since 1970. */
export interface Token {
  id?: string;
  issuedAt?: number;
  expiresAt?: number;
}

const timeOf = (seconds = 0) => new Date(seconds * 1000).toISOString();

function expiryOf({ expiresAt }: Token, now: number) {
  if (!expiresAt) return 'Never expires';
  const date = new Date(expiresAt * 1000);
  return `${date.getTime() < now ? 'Expired' : 'Expires'} ${date.toLocaleDateString('en', { dateStyle: 'medium' })}`;
}

interface ListProps {
  tokens: Token[] | undefined;
  owner: string;
  can: Permission;
  revoke: (token: Token) => Promise<unknown>;
}

/** The tokens of an account, or of a project's role. */
export function TokenList({ tokens, owner, can, revoke }: ListProps) {
  const [doomed, setDoomed] = useState<Token>();
  const [now] = useState(Date.now);
  return (
    <>
      <List
        items={tokens}
        words={({ id }) => [id]}
        empty={
          <Text c="dimmed" p="md">
            {owner} has no tokens.
          </Text>
        }
      >
        {(token) => (
          <Entry
            name={token.id ?? ''}
            detail={
              <>
                Issued <Ago time={timeOf(token.issuedAt)} />
              </>
            }
            facts={<Badge>{expiryOf(token, now)}</Badge>}
            menu={
              <GuardedMenuItem can={can} onClick={() => setDoomed(token)}>
                Revoke
              </GuardedMenuItem>
            }
          />
        )}
      </List>
      {doomed && (
        <ConfirmDelete
          opened
          verb="Revoke"
          kind="token"
          name={doomed.id ?? ''}
          onClose={() => setDoomed(undefined)}
          onConfirm={() => revoke(doomed)}
        >
          Whatever signs in as {owner} with this token is refused from now on. The other tokens stay.
        </ConfirmDelete>
      )}
    </>
  );
}

const day = 86_400;
const lifetimes = {
  [day]: '1 day',
  [7 * day]: '7 days',
  [30 * day]: '30 days',
  [90 * day]: '90 days',
  [365 * day]: '1 year',
  0: 'No limit',
};

interface DialogProps {
  owner: string;
  create: (request: { id?: string; expiresIn: number }) => Promise<{ data?: { token?: string } }>;
  onClose: () => void;
}

export function NewTokenDialog({ owner, create, onClose }: DialogProps) {
  const [{ id, lifetime }, draft] = useDraft<{ id?: string; lifetime: string }>({ lifetime: String(30 * day) });
  const [token, setToken] = useState<string>();
  return (
    <FormDialog title={`New token for ${owner}`} onClose={onClose}>
      {token === undefined ? (
        <Form
          verb="Create"
          save={() => create({ id, expiresIn: Number(lifetime) })}
          onSaved={({ data }) => setToken(data?.token)}
          onCancel={onClose}
        >
          <TextField
            of={draft.at('id')}
            label="Name"
            required
            data-autofocus
            description="What will use it, such as release-pipeline."
          />
          <SelectField of={draft.at('lifetime')} label="Lifetime" choices={lifetimes} />
        </Form>
      ) : (
        <Stack>
          <Textarea
            label="Token"
            description="Copy it now. Kedge does not keep it, and cannot show it again."
            readOnly
            autoFocus
            rows={5}
            value={token}
            styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', wordBreak: 'break-all' } }}
            onFocus={(event) => event.currentTarget.select()}
          />
          <Group justify="end" gap="xs">
            <CopyButton value={token}>
              {({ copied, copy }) => (
                <Button variant="default" onClick={copy}>
                  {copied ? 'Copied' : 'Copy'}
                </Button>
              )}
            </CopyButton>
            <Button onClick={onClose}>Done</Button>
          </Group>
        </Stack>
      )}
    </FormDialog>
  );
}
