import { useEffect, useState } from 'react';

/** Mantine returns the focus only from a dialog that outlives its closing. These go at once, with their requests. */
export function useFocusBack() {
  const [opener] = useState(() => document.activeElement);
  useEffect(() => () => void (opener instanceof HTMLElement && opener.focus({ preventScroll: true })), [opener]);
}
