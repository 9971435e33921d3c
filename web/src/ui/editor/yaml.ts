import { parseAllDocuments, stringify } from 'yaml';

/** What Kubernetes stores in one object, twice over. */
const sizeLimit = 3 << 20;

// Kubernetes reads YAML 1.1, where `on` and `no` are booleans, so such strings must be quoted.
export const toYaml = (value: unknown): string =>
  value === undefined || value === null
    ? ''
    : stringify(value, { lineWidth: 0, aliasDuplicateObjects: false, version: '1.1' });

/** Reads one object, as kubectl would. Its errors name the cause and the line. */
export function parseYaml<T = Record<string, unknown>>(text: string): T {
  if (text.length > sizeLimit) throw new Error('The YAML is longer than the limit of 3 MiB.');
  const documents = parseAllDocuments(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), {
    version: '1.1',
    // Kubernetes leaves dates and "12:30" as the strings that they are.
    customTags: (tags) =>
      tags.filter((tag) => typeof tag === 'string' || !(tag.tag.endsWith(':timestamp') || tag.format === 'TIME')),
  });
  const values = documents.flatMap((document) => {
    const [error] = document.errors;
    if (error) throw new Error(`The YAML is not valid: ${error.message.split('\n')[0]?.replace(/:$/, '')}`);
    const value: unknown = document.toJS();
    return value === null ? [] : [value];
  });
  const [value] = values;
  if (values.length !== 1) throw new Error(`The YAML must hold one object, and has ${values.length || 'none'}.`);
  if (typeof value !== 'object' || Array.isArray(value))
    throw new Error('The YAML must be an object, with keys and values.');
  return value as T;
}
