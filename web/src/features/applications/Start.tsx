import { Code, Stack, Text } from '@mantine/core';
import { Anchor } from 'lucide-react';
import type { ReactNode } from 'react';
import { Empty, Panel } from '@/ui';

const command = `kedge app create web \\
  --repo https://git.example.com/shop.git --path web \\
  --dest-name in-cluster --dest-namespace web`;

/** What an empty fleet shows. */
export function Start({ create }: { create: ReactNode }) {
  return (
    <Panel>
      <Empty title="Deploy your first Application" icon={<Anchor size={20} />}>
        <Stack align="center">
          <Text>An Application keeps a cluster the same as a folder in Git, or a Helm chart.</Text>
          {create}
          <Text>Or, from a terminal:</Text>
          <Code block ta="left" maw="100%" p="md" c="var(--mantine-color-text)" style={{ whiteSpace: 'pre-wrap' }}>
            {command}
          </Code>
          <Text size="xs">
            A private repository needs its credentials first, under Settings. If you expected Applications here, the
            policy may not let you see them.
          </Text>
        </Stack>
      </Empty>
    </Panel>
  );
}
