import { parseYaml, toYaml } from '@/ui/editor/yaml';
import { isRecord } from './cursor';

/** The part of OpenAPI's schemas that the server's description uses. */
export interface Shape {
  $ref?: string;
  type?: string;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape;
  items?: Shape;
}

export type Shapes = Record<string, Shape>;

const kinds: Record<string, [(value: unknown) => boolean, string]> = {
  string: [(value) => typeof value === 'string', 'text: put it in quotes'],
  boolean: [(value) => typeof value === 'boolean', 'true or false'],
  integer: [Number.isInteger, 'a whole number'],
  array: [Array.isArray, 'a list'],
  object: [isRecord, 'keys and values'],
};

/** Throws at the first field that the API would refuse or, worse, ignore. */
function checkShape(value: unknown, given: Shape, shapes: Shapes, path = ''): void {
  const shape = given.$ref ? (shapes[given.$ref.replace('#/definitions/', '')] ?? {}) : given;
  const kind = kinds[shape.type ?? ''];
  if (!kind) return;
  if (!kind[0](value)) throw new Error(`${path} must be ${kind[1]}.`);
  if (Array.isArray(value)) value.forEach((item, i) => checkShape(item, shape.items ?? {}, shapes, `${path}[${i}]`));
  if (!isRecord(value)) return;
  for (const [key, field] of Object.entries(value)) {
    const where = path ? `${path}.${key}` : key;
    const { properties, additionalProperties = {} } = shape;
    if (properties && !Object.hasOwn(properties, key)) {
      const meant = Object.keys(properties).find((known) => known.toLowerCase() === key.toLowerCase());
      throw new Error(`${where} is not a known field.${meant ? ` Write ${meant}.` : ''}`);
    }
    if (field !== null || !properties) checkShape(field, properties?.[key] ?? additionalProperties, shapes, where);
  }
}

const apiVersion = 'argoproj.io/v1alpha1';

/** Writes an object so that it can be pasted into Git. */
export function toManifest(kind: string, object: object): string {
  return toYaml({ apiVersion, kind, ...object });
}

export function fromManifest(kind: string, text: string, shapes: Shapes): Record<string, unknown> {
  const { apiVersion: version = apiVersion, kind: given = kind, ...object } = parseYaml(text);
  if (given !== kind || version !== apiVersion)
    throw new Error(`The kind must be ${kind}, and the apiVersion ${apiVersion}.`);
  // What kubectl prints can be pasted whole. The cluster writes the status.
  delete object.status;
  checkShape(object, { $ref: `v1alpha1${kind}` }, shapes);
  return object;
}
