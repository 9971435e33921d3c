import { Alert, Button, Group, Modal, Stack, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import { useAction } from '@/api';

interface Props {
  opened: boolean;
  onClose: () => void;
  kind: string;
  name: string;
  /** The dialog shows its failure, and closes on its success. */
  onConfirm: () => Promise<unknown>;
  verb?: string;
  /** What will go. */
  children?: ReactNode;
}

export function ConfirmDelete({ opened, verb = 'Delete', ...props }: Props) {
  return (
    <Modal opened={opened} onClose={props.onClose} title={`${verb} ${props.kind} ${props.name}?`} size="lg">
      <Form verb={verb} {...props} />
    </Modal>
  );
}

function Form({ onClose, name, onConfirm, verb, children }: Omit<Props, 'opened'>) {
  const [typed, setTyped] = useState('');
  const confirm = useAction(onConfirm, { quiet: true, onSuccess: onClose });
  const matches = typed.trim() === name.trim();
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        // React passes the event on to a form around the dialog.
        event.stopPropagation();
        if (matches && !confirm.isPending) confirm.mutate();
      }}
    >
      <Stack>
        {children && <div>{children}</div>}
        <TextInput
          data-autofocus
          autoComplete="off"
          spellCheck={false}
          label={`Type ${name} to confirm`}
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
        />
        {confirm.error && <Alert color="red">{confirm.error.message}</Alert>}
        <Group justify="end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" color="red" disabled={!matches} loading={confirm.isPending}>
            {verb}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
