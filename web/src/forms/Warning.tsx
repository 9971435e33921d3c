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
