import type { ReactNode } from 'react';
import { ExternalLink } from '@/ui';

export const lines = (values: ReactNode[] = []) =>
  values.length > 0 && values.map((value, i) => <div key={i}>{value}</div>);

export const pairs = (map: Record<string, string> = {}) => lines(Object.entries(map).map((pair) => pair.join('=')));

export const links = (urls: string[] = [], deep: { url?: string; title?: string }[] = []) =>
  lines(
    [...deep, ...urls.map((url) => ({ url, title: url }))].map(({ url = '', title }) => (
      <ExternalLink href={url}>{title}</ExternalLink>
    )),
  );
