import { useMemo } from 'react';
import { DiffView, toYaml, YamlEditor } from '@/ui/editor';
import type { Change } from './model/changes';

const useYaml = (manifest: object | null) => useMemo(() => (manifest ? toYaml(manifest) : ''), [manifest]);

export function ManifestView({ manifest, label, height }: { manifest: object; label: string; height?: string }) {
  return <YamlEditor value={useYaml(manifest)} label={label} height={height} />;
}

export function ManifestDiff({
  change,
  mode,
  compact,
}: {
  change: Change;
  mode: 'split' | 'inline';
  compact: boolean;
}) {
  const label = `Diff of ${change.kind ?? ''} ${change.name ?? ''}`;
  return (
    <DiffView
      before={useYaml(change.before)}
      after={useYaml(change.after)}
      mode={change.before && change.after ? mode : 'inline'}
      compact={compact}
      label={label}
    />
  );
}
