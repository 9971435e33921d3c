import { Checkbox, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useSettings } from '@/session';
import { useScope } from '../context';
import { optionOf } from '../model/deletion';
import { pinned, sourceName, withOption } from '../model/sources';
import classes from './sync.module.css';

export interface Options {
  syncOptions: string[];
  force: boolean;
  hooks: boolean;
  /** For each source, a revision in the place of its target. */
  revisions: (string | undefined)[];
}

const switches = [
  ['ApplyOutOfSyncOnly', 'Apply only what is out of sync'],
  ['CreateNamespace', 'Create the namespace'],
  ['PruneLast', 'Prune last'],
  ['ServerSideApply', 'Server-side apply'],
  ['RespectIgnoreDifferences', 'Keep ignored differences'],
  ['SkipDryRunOnMissingResource', 'Start although a kind is missing'],
  ['Replace', 'Replace instead of patching'],
] as const;

export function SyncOptions({ value, onChange }: { value: Options; onChange: (value: Options) => void }) {
  const { app } = useScope();
  const { syncWithReplaceAllowed } = useSettings();
  const sources = pinned(app.spec);
  const set = (name: string, to: string | undefined) =>
    onChange({ ...value, syncOptions: withOption(value.syncOptions, name, to) });
  const summary = [...value.revisions, ...value.syncOptions, value.force && 'force', !value.hooks && 'no hooks']
    .filter(Boolean)
    .join(', ');
  return (
    <details className={classes.options}>
      <summary>
        Options <span>{summary}</span>
      </summary>
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm" mt="sm">
        {sources.map(({ source }, i) => (
          <TextInput
            key={i}
            label={sources.length > 1 ? `Revision of ${sourceName(source)}` : 'Revision'}
            placeholder={source.targetRevision || 'HEAD'}
            value={value.revisions[i] ?? ''}
            onChange={(event) =>
              onChange({
                ...value,
                revisions: sources.map((_, j) => (i === j ? event.currentTarget.value : value.revisions[j])),
              })
            }
          />
        ))}
        <NativeSelect
          label="Prune propagation"
          data={['foreground', 'background', 'orphan']}
          value={optionOf('PrunePropagationPolicy', value.syncOptions) ?? 'foreground'}
          onChange={(event) => set('PrunePropagationPolicy', event.currentTarget.value)}
        />
      </SimpleGrid>
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm" mt="md">
        <Checkbox
          label="Run hooks"
          checked={value.hooks}
          onChange={() => onChange({ ...value, hooks: !value.hooks })}
        />
        {switches.map(([name, label]) => {
          const on = optionOf(name, value.syncOptions) === 'true';
          const refused = name === 'Replace' && !syncWithReplaceAllowed;
          return (
            <Checkbox
              key={name}
              label={label}
              checked={on}
              disabled={refused && !on}
              description={refused && 'server.sync.replace.allowed is off'}
              onChange={() => set(name, on ? undefined : 'true')}
            />
          );
        })}
        <Checkbox
          label="Force"
          description="Deletes and creates what cannot be changed or, with Replace, everything"
          checked={value.force}
          onChange={() => onChange({ ...value, force: !value.force })}
        />
      </SimpleGrid>
    </details>
  );
}
