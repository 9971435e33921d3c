import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { api, useGet } from '@/api';
import { useAppObject, useCan } from '@/session';
import { type Application, type Source, sourcesOf } from './model';

export interface Place {
  repoURL?: string;
  targetRevision?: string;
  path?: string;
  chart?: string;
}

export const placeOf = ({ repoURL, targetRevision, path, chart }: Source): Place => ({
  repoURL,
  targetRevision,
  path,
  chart,
});

/** Reads what a repository has to choose from, and what the chosen folder or chart can be given. */
export function useBrowse(
  place: Place,
  isChart: boolean,
  valueFiles: string[],
  app: Application,
  stored: Application | undefined,
) {
  const { repoURL: repo = '', targetRevision: revision = '' } = place;
  const [appProject] = useDebouncedValue(app.spec?.project || 'default', 500);
  const namespace = app.metadata?.namespace;
  const [name] = useDebouncedValue(app.metadata?.name ?? '', 500);
  const appName = namespace ? `${namespace}/${name}` : name;
  const when = (enabled: boolean) => ({ enabled: enabled && repo !== '', staleTime: 60_000 });
  // A registry has no index of its charts, but each chart has tags.
  const inRegistry = isChart && !/^https?:/.test(repo);
  const charts = useGet(
    '/api/v1/repositories/{repo}/helmcharts',
    { path: { repo }, query: { appProject } },
    when(isChart && !inRegistry),
  );
  const tagged = inRegistry ? `oci://${repo.replace(/^oci:\/\//, '')}/${place.chart}` : repo;
  const refs = useGet(
    '/api/v1/repositories/{repo}/refs',
    { path: { repo: tagged }, query: { appProject } },
    when(inRegistry ? !!place.chart : !isChart),
  );
  const mayList = useCan(
    'applications',
    stored ? 'update' : 'create',
    useAppObject()(appProject, namespace, name),
  ).allowed;
  const folders = useGet(
    '/api/v1/repositories/{repo}/apps',
    { path: { repo }, query: { revision, appName, appProject } },
    when(!isChart && refs.isSuccess && mayList),
  );

  // Of an Application that exists, the server shows only the very sources that it has. Any other is asked as a new one's.
  const known =
    stored?.spec?.project === appProject
      ? sourcesOf(stored.spec).find((each) => JSON.stringify(placeOf(each)) === JSON.stringify(place))
      : undefined;
  const own = valueFiles.filter((file) => !file.startsWith('$'));
  const source = known ?? { ...place, ...(own.length > 0 && { helm: { valueFiles: own } }) };
  const body = { source, appProject, appName: stored && !known ? '' : appName };
  const details = useQuery({
    ...when(!!(isChart ? place.chart : place.path)),
    queryKey: ['details', body],
    queryFn: async ({ signal }) =>
      (
        await api.POST('/api/v1/repositories/{source.repoURL}/appdetails', {
          params: { path: { 'source.repoURL': repo } },
          body,
          signal,
        })
      ).data,
    // The fields of a tool must not vanish under the user's hands while a value file is read.
    placeholderData: (previous) => previous,
  });

  const versions = charts.data?.items?.find((chart) => chart.name === place.chart)?.versions;
  const isGit = !isChart && !repo.startsWith('oci://');
  return {
    charts: charts.data?.items?.map((chart) => chart.name),
    revisions: versions ?? [isGit ? 'HEAD' : undefined, ...(refs.data?.branches ?? []), ...(refs.data?.tags ?? [])],
    paths: folders.data?.items?.map((folder) => folder.path),
    details: details.data,
    reading: details.isFetching,
    fault: (isChart ? charts.error : refs.error) ?? details.error,
  };
}
