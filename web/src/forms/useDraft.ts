import { useState } from 'react';
import { Cursor } from './cursor';

/** An object that a form edits. */
export function useDraft<T extends object>(start: T): [T, Cursor<T>] {
  const [value, setValue] = useState(start);
  return [value, new Cursor(value, (next) => setValue(next ?? ({} as T)))];
}
