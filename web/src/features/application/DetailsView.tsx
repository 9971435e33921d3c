import { SimpleGrid, Stack } from '@mantine/core';
import { useMemo, type ReactNode } from 'react';
import { useGet } from '@/api';
import { Ago, ExternalLink, Facts, Panel } from '@/ui';
import { ManifestView } from './Code';
import { useScope } from './context';
import { lines, links, pairs } from './facts';
import { declared } from './model/manifest';
import { pinned, sourceName } from './model/sources';

export function DetailsView() {
  const { app, name, appNamespace } = useScope();
  const { metadata, spec, status } = app;
  const deep = useGet('/api/v1/applications/{name}/links', { path: { name }, query: { namespace: appNamespace } });
  const windows = useGet('/api/v1/applications/{name}/syncwindows', { path: { name }, query: { appNamespace } });
  const manifest = useMemo(
    () => declared({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata, spec }),
    [metadata, spec],
  );
  const sources = pinned(spec);
  return (
    <SimpleGrid cols={{ base: 1, lg: 2 }}>
      <Stack miw={0}>
        <Panel title="Application">
          <Facts
            items={[
              ['Namespace', appNamespace],
              ['Created', <Ago time={metadata?.creationTimestamp} />],
              ['Labels', pairs(metadata?.labels)],
              ['Sync options', lines(spec?.syncPolicy?.syncOptions)],
              [
                'Sync windows',
                lines(
                  windows.data?.assignedWindows?.map(
                    (w) => `${w.kind ?? ''} at ${w.schedule ?? ''} for ${w.duration ?? ''}`,
                  ),
                ),
              ],
              ['Images', lines(status?.summary?.images)],
              ['Links', links(status?.summary?.externalURLs, deep.data?.items)],
              ...(spec?.info ?? []).map(({ name = '', value = '' }): [string, ReactNode] => [
                name,
                <ExternalLink href={value} />,
              ]),
            ]}
          />
        </Panel>
        {sources.map(({ source }, i) => (
          <Panel key={i} title={sources.length > 1 ? `Source ${i + 1}: ${sourceName(source)}` : 'Source'}>
            <Facts
              items={[
                ['Repository', <ExternalLink href={source.repoURL} />],
                ['Path', source.path],
                ['Chart', source.chart],
                ['Target', source.targetRevision || 'HEAD'],
                ['Referred to as', source.ref && `$${source.ref}`],
                ['Rendered by', status?.sourceTypes?.[i] ?? status?.sourceType],
                ['Value files', lines(source.helm?.valueFiles)],
              ]}
            />
          </Panel>
        ))}
      </Stack>
      <ManifestView manifest={manifest} label="The Application's manifest" />
    </SimpleGrid>
  );
}
