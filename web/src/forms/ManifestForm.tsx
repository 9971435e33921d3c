import { Alert, SegmentedControl } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useRef, useState } from 'react';
import { useNavigate } from 'react-router';
import { baseUrl, messageOf } from '@/api';
import { send } from '@/api/client';
import { Empty, Loaded, Panel } from '@/ui';
import { DiffView, YamlEditor } from '@/ui/editor';
import type { Cursor } from './cursor';
import { fromManifest, type Shapes, toManifest } from './document';
import { Form, type FormProps } from './Form';
import classes from './forms.module.css';
import { LeaveGuard } from './LeaveGuard';
import { same } from './merge';

interface Props<T> extends Pick<FormProps<unknown>, 'verb' | 'save' | 'success' | 'blocked' | 'force'> {
  kind: string;
  start: T;
  draft: Cursor<T>;
  /** Whether `start` is stored, so that there are changes to show. */
  stored: boolean;
  savedTo: string;
  cancelTo: string;
  warning?: ReactNode;
  /** The form. Without one there is only the YAML. */
  children?: ReactNode;
  /** What the draft would bring about. It is mounted only while it is shown. */
  preview?: ReactNode;
}

function useShapes(enabled: boolean) {
  return useQuery({
    enabled,
    queryKey: ['shapes'],
    staleTime: 'static',
    queryFn: async () =>
      ((await (await send(new Request(`${baseUrl}/swagger.json`))).json()) as { definitions: Shapes }).definitions,
  });
}

/** Edits one object as a form or as YAML. Both write to the same draft, so switching loses nothing. */
export function ManifestForm<T extends object>({
  kind,
  start,
  draft,
  stored,
  savedTo,
  cancelTo,
  warning,
  blocked,
  children,
  preview,
  ...form
}: Props<T>) {
  const views = [
    ...(children ? ['Form'] : []),
    'YAML',
    ...(stored ? ['Changes'] : []),
    ...(preview ? ['Preview'] : []),
  ];
  const [view, setView] = useState(views[0]);
  const [typed, setTyped] = useState<{ text: string; of: unknown; fault?: string }>();
  // The user's own text, with its comments, stands until the form changes the draft.
  const { text, fault } =
    typed && typed.of === draft.value ? typed : { text: toManifest(kind, draft.value ?? {}), fault: undefined };
  const shapes = useShapes(view === 'YAML');
  const changed = !same(start, draft.value) || fault !== undefined;
  const element = useRef<HTMLFormElement>(null);
  const saved = useRef(false);
  const navigate = useNavigate();

  function type(text: string, shapes: Shapes) {
    try {
      const parsed = fromManifest(kind, text, shapes) as T;
      setTyped({ text, of: parsed });
      draft.set(parsed);
    } catch (error) {
      setTyped({ text, of: draft.value, fault: messageOf(error) });
    }
  }

  function show(next: string) {
    // Such a field holds text that is not in the draft yet.
    const unread = [...(element.current?.querySelectorAll<HTMLInputElement>(':invalid') ?? [])].find(
      (field) => field.validity.customError,
    );
    if (unread) unread.reportValidity();
    else setView(next);
  }

  return (
    <>
      <Form
        {...form}
        ref={element}
        className={classes.page}
        blocked={(fault && 'Mend the YAML first.') || blocked || (stored && !changed && 'Nothing has changed.')}
        notice={
          fault && (
            <Alert color="red" p="sm">
              {fault}
            </Alert>
          )
        }
        onCancel={() => void navigate(cancelTo)}
        onSaved={() => {
          saved.current = true;
          return navigate(savedTo);
        }}
      >
        {warning}
        <SegmentedControl
          aria-label="View"
          w="fit-content"
          value={view}
          onChange={show}
          data={views.map((value) => ({
            value,
            label: value,
            disabled: !!fault && value !== 'YAML',
          }))}
        />
        {view === 'Form' && <div className={classes.sheet}>{children}</div>}
        {view === 'YAML' && (
          <Panel flush>
            <Loaded query={shapes}>
              {(shapes) => (
                <YamlEditor label={`The ${kind} as YAML`} value={text} onChange={(text) => type(text, shapes)} />
              )}
            </Loaded>
          </Panel>
        )}
        {view === 'Preview' && preview}
        {view === 'Changes' && (
          <Panel flush>
            {changed ? (
              <DiffView
                label="Your changes"
                mode="inline"
                before={toManifest(kind, start)}
                after={toManifest(kind, draft.value ?? {})}
              />
            ) : (
              <Empty title="Nothing has changed" />
            )}
          </Panel>
        )}
      </Form>
      <LeaveGuard when={changed} released={saved} />
    </>
  );
}
