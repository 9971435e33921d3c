import { Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { plural } from '@/ui';
import type { AppSet } from './model';

/** What goes when a set deletes Applications. */
export function Losses({
  set,
  count,
  names,
  children,
}: {
  set: AppSet;
  count: number;
  names?: string;
  children?: ReactNode;
}) {
  if (count === 0) return 'It has no Applications, so nothing else goes.';
  return (
    <Stack gap="xs">
      <Text>
        This deletes <b>{plural(count, 'Application')}</b>
        {set.spec?.syncPolicy?.preserveResourcesOnDeletion ? (
          '. What they deployed stays, unless the template gives them a finalizer.'
        ) : (
          <>
            , and <b>all that they deployed</b>.
          </>
        )}
        {children}
      </Text>
      <Text c="dimmed" mah={160} tabIndex={0} style={{ overflowY: 'auto', overflowWrap: 'anywhere' }}>
        {names}
      </Text>
    </Stack>
  );
}
