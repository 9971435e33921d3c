import { Alert, Text } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

/** What to know before filling in a form. */
export function Warning({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Alert
      title={title}
      icon={<TriangleAlert size={16} />}
      vars={() => ({ root: { '--alert-bg': 'var(--k-warn-bg)', '--alert-color': 'var(--k-warn)' } })}
    >
      <Text>{children}</Text>
    </Alert>
  );
}

/** Says so if an object's annotations show that an Application deploys it. */
export function DeployedWarning({
  noun,
  annotations,
}: {
  noun: string;
  annotations: Record<string, string> | undefined;
}) {
  const owner = annotations?.['argocd.argoproj.io/tracking-id']?.split(':')[0];
  return (
    owner && (
      <Warning title="This edit will not last">
        The Application {owner} deploys this {noun}, and its next sync undoes an edit of any field that it sets. Change
        it in Git instead.
      </Warning>
    )
  );
}
