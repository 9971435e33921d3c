import { Alert, Button, Code, Group, Modal, Stack, Text } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode, Ref } from 'react';
import { useAction } from '@/api';
import { GuardedButton } from '@/ui';
import classes from './forms.module.css';
import { type Conflict, ConflictError } from './merge';

/** What the user has agreed to, after a save that failed. */
export interface Attempt {
  accepted: Conflict[];
  forced?: boolean;
}

export interface FormProps<Result> {
  verb: string;
  save: (attempt: Attempt) => Promise<Result>;
  success?: string;
  onSaved: (result: Result) => unknown;
  onCancel: () => void;
  /** Why it cannot be saved now. */
  blocked?: string | false;
  /** Gives the label of a button that saves in spite of this error, if that is possible. */
  force?: (error: Error) => string | false;
  /** Beside the buttons, and above them. */
  aside?: ReactNode;
  notice?: ReactNode;
  className?: string;
  ref?: Ref<HTMLFormElement>;
  children: ReactNode;
}

/** Fields, with the buttons and the outcome of a save below them. A failure leaves all that was typed. */
export function Form<Result>({
  verb,
  save,
  success,
  onSaved,
  onCancel,
  blocked,
  force,
  aside,
  notice,
  children,
  ...form
}: FormProps<Result>) {
  const action = useAction(save, { quiet: true, success, onSuccess: onSaved });
  const { error, variables: last } = action;
  const conflicts = error instanceof ConflictError ? error.conflicts : undefined;
  const anyway = conflicts ? 'Save mine over theirs' : error && force?.(error);
  return (
    <form
      {...form}
      onSubmit={(event) => {
        event.preventDefault();
        if (!blocked && !action.isPending) action.mutate({ accepted: [] });
      }}
      // The browser can only point at a field that is in view.
      onInvalidCapture={(event) => (event.target as Element).closest('details')?.setAttribute('open', '')}
    >
      <Stack>
        {children}
        <Stack className={classes.footer} gap="sm">
          {notice}
          {error && (
            <Alert color="red" icon={<TriangleAlert size={16} />} p="sm">
              <div className={classes.message} tabIndex={0}>
                {error.message}
                {conflicts?.map(({ path, mine, theirs }) => (
                  <Text key={path} mt="xs">
                    <b>{path}</b> is now <Value of={theirs} />. Yours is <Value of={mine} />.
                  </Text>
                ))}
              </div>
              {anyway && (
                <GuardedButton
                  mt="xs"
                  size="xs"
                  variant="default"
                  blocked={blocked}
                  onClick={(event) => {
                    if (event.currentTarget.form?.reportValidity()) {
                      action.mutate(
                        conflicts ? { ...last, accepted: conflicts } : { accepted: last?.accepted ?? [], forced: true },
                      );
                    }
                  }}
                >
                  {anyway}
                </GuardedButton>
              )}
            </Alert>
          )}
          <Group gap="xs">
            {aside}
            <Button ml="auto" variant="default" onClick={onCancel}>
              Cancel
            </Button>
            <GuardedButton type="submit" blocked={blocked} loading={action.isPending}>
              {verb}
            </GuardedButton>
          </Group>
        </Stack>
      </Stack>
    </form>
  );
}

function Value({ of }: { of: unknown }) {
  return of === undefined ? 'unset' : <Code>{JSON.stringify(of)}</Code>;
}

/** A dialog for a form. A stray click beside it loses nothing. */
export function FormDialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  return (
    <Modal opened title={title} onClose={onClose} size="lg" closeOnClickOutside={false}>
      {children}
    </Modal>
  );
}
