import { Anchor, Code } from '@mantine/core';
import { useSyncExternalStore, type ReactNode } from 'react';
import { ago, shortRevision, webAddress } from './format';

/** A link to another site, or plain text if `href` is no web address. */
export function ExternalLink({ href, children }: { href: string | undefined; children?: ReactNode }) {
  const address = webAddress(href);
  if (!address) return <span>{children ?? href}</span>;
  return (
    <Anchor href={address} target="_blank" rel="noopener noreferrer">
      {children ?? href}
    </Anchor>
  );
}

function tick(listener: () => void) {
  const timer = setInterval(listener, 15_000);
  return () => clearInterval(timer);
}

export function Ago({ time }: { time: string | undefined }) {
  const date = new Date(time || NaN);
  const text = useSyncExternalStore(tick, () => (isNaN(date.getTime()) ? '' : ago(date, Date.now())));
  if (!text) return null;
  return (
    <time dateTime={time} title={date.toLocaleString()} style={{ whiteSpace: 'nowrap' }}>
      {text}
    </time>
  );
}

export function Revision({ value }: { value: string | undefined }) {
  return value ? (
    <Code title={value} flex="none" maw="100%">
      {shortRevision(value)}
    </Code>
  ) : null;
}
