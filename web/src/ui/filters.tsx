import { Button, Checkbox, Group, Popover, Stack, Text, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { ChevronDown, Search } from 'lucide-react';
import { useState, type ReactNode } from 'react';

interface SearchBoxProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  icon?: ReactNode;
  /** Waits for Enter, for text that is not valid while it is half typed. */
  whenDone?: boolean;
}

/** A filter's text. What is typed shows at once, and is passed on after a pause. */
export function SearchBox({ label, value, onChange, icon = <Search size={16} />, whenDone }: SearchBoxProps) {
  const [draft, setDraft] = useState<string>();
  const soon = useDebouncedCallback(onChange, 150);
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={icon}
      flex="1 1 10rem"
      maw="22rem"
      spellCheck={false}
      value={draft ?? value}
      onChange={({ currentTarget: { value } }) => {
        setDraft(value);
        if (!whenDone || !value) soon(value);
      }}
      onKeyDown={(event) => event.key === 'Enter' && onChange(event.currentTarget.value)}
      onBlur={() => {
        soon.cancel();
        if (draft !== undefined && draft !== value) onChange(draft);
        setDraft(undefined);
      }}
    />
  );
}

interface FacetProps {
  label: string;
  /** How many each value would give. */
  counts?: Record<string, number>;
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

const mostValues = 100;

/** A filter on any of a field's values. */
export function Facet({ label, counts, chosen, onChange }: FacetProps) {
  const [only] = chosen;
  return (
    <Popover position="bottom-start" shadow="md" width={280} trapFocus returnFocus>
      <Popover.Target>
        <Button variant={only ? 'light' : 'default'} px="sm" maw="16rem" rightSection={<ChevronDown size={14} />}>
          {label}
          {only && `: ${chosen.length > 1 ? chosen.length : only}`}
        </Button>
      </Popover.Target>
      <Popover.Dropdown p="xs">
        <Values label={label} counts={counts} chosen={chosen} onChange={onChange} />
      </Popover.Dropdown>
    </Popover>
  );
}

function Values({ label, counts = {}, chosen, onChange }: FacetProps) {
  const [search, setSearch] = useState('');
  // Those chosen before come first, and nothing moves while the list is open.
  const [first] = useState(chosen);
  const sizes = new Map(Object.entries(counts));
  const values = [...new Set([...first, ...[...sizes.keys()].sort()])].filter(
    (value) => value && value.toLowerCase().includes(search.toLowerCase()),
  );
  return (
    <>
      <TextInput
        size="xs"
        aria-label={`Find a ${label.toLowerCase()}`}
        placeholder="Find"
        value={search}
        onChange={(event) => setSearch(event.currentTarget.value)}
      />
      <Stack gap="xs" mt="xs" p={4} mah={300} style={{ overflowY: 'auto' }}>
        {values.slice(0, mostValues).map((value) => (
          <Group key={value} justify="space-between" wrap="nowrap" gap="xs">
            <Checkbox
              size="xs"
              label={value}
              styles={{ label: { overflowWrap: 'anywhere', fontSize: 'var(--mantine-font-size-sm)' } }}
              checked={chosen.includes(value)}
              onChange={(event) =>
                onChange(event.currentTarget.checked ? [...chosen, value] : chosen.filter((other) => other !== value))
              }
            />
            <Text size="xs" c="dimmed">
              {sizes.get(value)?.toLocaleString('en')}
            </Text>
          </Group>
        ))}
        {(values.length === 0 || values.length > mostValues) && (
          <Text size="xs" c="dimmed">
            {values.length ? `Type to find the other ${values.length - mostValues}.` : 'There is none.'}
          </Text>
        )}
      </Stack>
    </>
  );
}
