import { Button, Group, Paper, ScrollArea, Text, TextInput } from '@mantine/core';
import { Search } from 'lucide-react';
import { useState } from 'react';

interface Offer {
  name: string;
  value?: string;
  taken: boolean;
  take: () => void;
}

const shownAtOnce = 100;

/** What the source says that it can be given, each with its present value and a button to override that. */
export function Offers({ title, offers }: { title: string; offers: Offer[] }) {
  const [search, setSearch] = useState('');
  if (offers.length === 0) return null;
  const matching = offers.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  return (
    <Paper withBorder bg="var(--k-canvas)" bd="1px solid var(--k-border)" role="group" aria-label={title}>
      <Group justify="space-between" px="sm" py="xs" gap="xs">
        <Text size="xs" fw={500} c="dimmed">
          {title}
        </Text>
        {offers.length > 6 && (
          <TextInput
            size="xs"
            aria-label="Filter"
            placeholder="Filter"
            leftSection={<Search size={14} />}
            value={search}
            onChange={(event) => setSearch(event.currentTarget.value)}
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
        )}
      </Group>
      <ScrollArea.Autosize mah={220} px="sm" pb="xs" type="auto">
        {matching.slice(0, shownAtOnce).map(({ name, value, taken, take }) => (
          <Group key={name} wrap="nowrap" justify="space-between" gap="xs" py={2}>
            <Text size="xs" ff="monospace" lineClamp={2} style={{ overflowWrap: 'anywhere' }}>
              {name}{' '}
              <Text span inherit c="dimmed">
                {value}
              </Text>
            </Text>
            <Button
              size="compact-xs"
              h={24}
              flex="none"
              variant="default"
              disabled={taken}
              aria-label={`Override ${name}`}
              onClick={take}
            >
              {taken ? 'Overridden' : 'Override'}
            </Button>
          </Group>
        ))}
        {(matching.length === 0 || matching.length > shownAtOnce) && (
          <Text size="xs" c="dimmed" py={4}>
            {matching.length === 0 ? 'None matches.' : `Filter to see the other ${matching.length - shownAtOnce}.`}
          </Text>
        )}
      </ScrollArea.Autosize>
    </Paper>
  );
}
