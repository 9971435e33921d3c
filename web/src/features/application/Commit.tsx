import { Badge, Group, Skeleton, Text } from '@mantine/core';
import { useGet } from '@/api';
import { Ago, Revision } from '@/ui';
import { useScope } from './context';
import { sourceName, type Pinned } from './model/sources';

interface Props {
  sources: Pinned[];
  /** The entry of the history that they are from, if not from the spec. */
  versionId?: number;
}

/** Each source's revision, with who made it and why. */
export function Commits({ sources, versionId }: Props) {
  return sources.map((pin, index) => (
    <Commit key={index} {...pin} index={index} versionId={versionId} named={sources.length > 1} />
  ));
}

function Commit({
  source,
  revision = '',
  index,
  versionId,
  named,
}: Pinned & { index: number; versionId?: number; named: boolean }) {
  const { name, appNamespace } = useScope();
  const type = source.chart ? 'chart' : source.repoURL?.startsWith('oci://') ? 'oci' : 'git';
  const params = { path: { name, revision }, query: { appNamespace, sourceIndex: index, versionId } };
  // While a source fails, the status has its target in the place of a commit.
  const resolved = type === 'git' ? /^[0-9a-f]{40,64}$/.test(revision) : Boolean(revision);
  const options = (wanted: string) => ({ enabled: resolved && type === wanted, staleTime: Infinity });
  const git = useGet('/api/v1/applications/{name}/revisions/{revision}/metadata', params, options('git'));
  const chart = useGet('/api/v1/applications/{name}/revisions/{revision}/chartdetails', params, options('chart'));
  const oci = useGet('/api/v1/applications/{name}/revisions/{revision}/ocimetadata', params, options('oci'));
  const { isLoading, error } = { git, chart, oci }[type];
  const message = git.data?.message ?? chart.data?.description ?? oci.data?.description;
  const author = git.data?.author?.replace(/\s*<.*>$/, '') ?? chart.data?.maintainers?.join(', ') ?? oci.data?.authors;
  const date = git.data?.date ?? oci.data?.createdAt;

  return (
    <div>
      <Group gap="xs" wrap="nowrap">
        {revision ? <Revision value={revision} /> : <Text c="dimmed">Not resolved</Text>}
        {isLoading && <Skeleton height={12} width="50%" />}
        {message && (
          <Text truncate title={message}>
            {message.split('\n', 1)}
          </Text>
        )}
        {error && (
          <Text c="dimmed" truncate title={error.message}>
            No details: {error.message}
          </Text>
        )}
        {git.data?.tags?.slice(0, 2).map((tag) => (
          <Badge key={tag} variant="default" flex="none">
            {tag}
          </Badge>
        ))}
      </Group>
      <Text size="xs" c="dimmed" truncate mt={2}>
        {[named && sourceName(source), author].filter(Boolean).join(' · ')}
        {date && (
          <>
            {' '}
            · <Ago time={date} />
          </>
        )}
      </Text>
    </div>
  );
}
