import { Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { CheckField, Cursor, Fields, same, SelectField, SuggestField, TextField } from '@/forms';
import { useRepositories } from '@/forms/suggestions';
import { placeOf, useBrowse } from './browse';
import { HelmFields } from './HelmFields';
import { KustomizeFields } from './KustomizeFields';
import { type Application, explicitTool, type Source, type Tool, tools, withTool } from './model';
import { PluginFields } from './PluginFields';

const toolNames: Record<Tool, string> = {
  helm: 'Helm',
  kustomize: 'Kustomize',
  directory: 'Plain manifests',
  plugin: 'Plugin',
};

interface Props {
  source: Cursor<Source>;
  several: boolean;
  app: Application;
  stored?: Application;
}

export function SourceFields({ source, several, app, stored }: Props) {
  const value = source.value ?? {};
  const repositories = useRepositories();
  const registered = repositories.find(({ repo }) => repo === value.repoURL);
  const isChart = value.chart !== undefined || (value.path === undefined && registered?.type === 'helm');

  // Half an address names some other host, so nothing is read until the user has left the field.
  const [typing, setTyping] = useState(false);
  const [place, setPlace] = useState(placeOf(value));
  if (!typing && !same(place, placeOf(value))) setPlace(placeOf(value));
  const settle = {
    onInput: () => setTyping(true),
    onBlur: () => setTyping(false),
    onOptionSubmit: () => setTyping(false),
  };
  const found = useBrowse(place, isChart, value.helm?.valueFiles ?? [], app, stored);

  const kind = new Cursor<string>(isChart ? 'chart' : 'folder', (next) => {
    const rest = withTool(value, next === 'chart' ? 'helm' : explicitTool(value));
    delete rest.path;
    delete rest.chart;
    source.set(
      next === 'chart' ? { ...rest, chart: '', targetRevision: '' } : { ...rest, path: '', targetRevision: 'HEAD' },
    );
  });
  // No chart has the version HEAD, which a new source begins with.
  const repoURL = new Cursor(value.repoURL, (url) => {
    const toChart =
      value.path === undefined &&
      value.targetRevision === 'HEAD' &&
      repositories.some(({ repo, type }) => repo === url && type === 'helm');
    source.set({ ...value, repoURL: url, ...(toChart && { targetRevision: '' }) });
  });

  const [chosen, setChosen] = useState<Tool>();
  const detected = isChart ? 'helm' : tools.find((tool) => tool === found.details?.type?.toLowerCase());
  const named = explicitTool(value) ?? chosen;
  const tool = named ?? detected;
  const toolChoice = new Cursor<Tool | ''>(named, (next) => {
    setChosen(next || undefined);
    source.set(withTool(value, next || undefined));
  });
  const directory = source.at('directory');

  return (
    <Stack>
      <SuggestField
        of={repoURL}
        label="Repository"
        required
        placeholder="https://git.example.com/org/app.git"
        suggestions={repositories.map(({ repo }) => repo)}
        {...settle}
      />
      <Fields>
        <SelectField of={kind} label="Deploy" choices={{ folder: 'A folder', chart: 'A published chart' }} />
        {isChart ? (
          <SuggestField of={source.exact('chart')} label="Chart" required suggestions={found.charts} {...settle} />
        ) : (
          <SuggestField
            of={source.exact('path')}
            label="Path"
            required={!value.ref}
            placeholder=". for the root"
            suggestions={found.paths}
            {...settle}
          />
        )}
        <SuggestField
          of={source.at('targetRevision')}
          label={isChart ? 'Version' : 'Revision'}
          required={isChart}
          placeholder={isChart ? '1.2.3, or 1.x' : 'HEAD'}
          suggestions={found.revisions}
          {...settle}
        />
      </Fields>
      {found.fault && (
        <Text size="xs" c="var(--k-warn)" role="status" lineClamp={4} style={{ overflowWrap: 'anywhere' }}>
          Kedge has no suggestions, since it could not read the source: {found.fault.message}
        </Text>
      )}
      <Fields>
        {!isChart && (
          <SelectField
            of={toolChoice}
            label="Rendered with"
            choices={{
              '':
                found.reading && !detected
                  ? 'Reading the folder…'
                  : detected
                    ? `${toolNames[detected]} (detected)`
                    : 'What its files call for',
              ...toolNames,
            }}
          />
        )}
        {several && <TextField of={source.at('name')} label="Source's name" />}
        {(several || value.ref) && !isChart && (
          <TextField of={source.at('ref')} label="Ref" description="Other sources find its files under $REF/." />
        )}
      </Fields>
      {tool === 'helm' && <HelmFields helm={source.at('helm')} found={found.details?.helm} />}
      {tool === 'kustomize' && (
        <KustomizeFields kustomize={source.at('kustomize')} images={found.details?.kustomize?.images ?? []} />
      )}
      {tool === 'plugin' && (
        <PluginFields plugin={source.exact('plugin')} announced={found.details?.plugin?.parametersAnnouncement ?? []} />
      )}
      {tool === 'directory' && (
        <>
          <CheckField of={directory.at('recurse')} label="Read subfolders too" />
          <Fields>
            <TextField of={directory.at('include')} label="Include" placeholder="*.yaml" />
            <TextField of={directory.at('exclude')} label="Exclude" />
          </Fields>
        </>
      )}
    </Stack>
  );
}
