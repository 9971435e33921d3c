import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { useDeferredValue, useLayoutEffect, useRef, useState } from 'react';

/** Which of some rows of one height are in or near the window, and the room that the others take above and below. */
export function useVisibleRows<Element extends HTMLElement>(count: number, height: number) {
  const ref = useRef<Element>(null);
  const [top, setTop] = useState<number>();
  useLayoutEffect(() => {
    const measure = () => setTop((ref.current?.getBoundingClientRect().top ?? 0) + scrollY);
    measure();
    // What stands above the rows comes and goes with the Application's state.
    const observer = new ResizeObserver(measure);
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  // The rows that are out of sight follow the first paint.
  const overscan = useDeferredValue(8, 0);
  const virtualizer = useWindowVirtualizer({
    count,
    estimateSize: () => height,
    overscan,
    scrollMargin: top ?? 0,
    initialRect: { width: innerWidth, height: innerHeight },
  });
  // Until it is known where the rows begin, half of those drawn would be for nothing.
  const items = top === undefined ? [] : virtualizer.getVirtualItems();
  const from = items[0]?.index ?? 0;
  const to = from + items.length;
  return { ref, from, to, above: from * height, below: (count - to) * height };
}
