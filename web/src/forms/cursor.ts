type Item<T> = T extends readonly (infer I)[] ? I : never;

/**
 * A place in a document. Forms write through cursors into the object itself, never into a model of it, so a field
 * that no control shows is still there when the object is saved.
 */
export class Cursor<T> {
  readonly value: T | undefined;
  readonly set: (value: T | undefined) => void;

  constructor(value: T | undefined, set: (value: T | undefined) => void) {
    // The API writes some empty lists as null.
    this.value = value ?? undefined;
    this.set = set;
  }

  /** A field that is left out when it is empty, as people write YAML. */
  at<K extends keyof T>(key: K): Cursor<NonNullable<T[K]>> {
    const field = this.exact(key);
    return new Cursor(field.value, (value) => field.set(isEmpty(value) ? undefined : value));
  }

  /** A field whose empty value has a meaning, such as `automated: {}`. */
  exact<K extends keyof T>(key: K): Cursor<NonNullable<T[K]>> {
    return new Cursor(this.value?.[key] as NonNullable<T[K]> | undefined, (value) => {
      const entries = Object.entries({ ...this.value, [key]: value }).filter(([, each]) => each !== undefined);
      this.set(Object.fromEntries(entries) as T);
    });
  }

  /** The items of a list. Setting one to undefined removes it. */
  items(): Cursor<Item<T>>[] {
    const list = (this.value ?? []) as Item<T>[];
    return list.map(
      (item, i) =>
        new Cursor(item, (value) =>
          this.set([...list.slice(0, i), ...(value === undefined ? [] : [value]), ...list.slice(i + 1)] as T),
        ),
    );
  }

  push(item: Item<T>) {
    this.set([...((this.value ?? []) as Item<T>[]), item] as T);
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (isRecord(value)) return Object.keys(value).length === 0;
  return value === undefined || value === null || value === '' || value === false;
}
