import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useRef, useState } from 'react';

/** Which of some rows of one height are in or near the window, and the room that the others take above and below. */
export function useVisibleRows<Element extends HTMLElement>(count: number, height: number) {
  const ref = useRef<Element>(null);
  const [top, setTop] = useState(0);
  useEffect(() => {
    // What stands above the rows comes and goes with the Application's state.
    const observer = new ResizeObserver(() => setTop((ref.current?.getBoundingClientRect().top ?? 0) + scrollY));
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  const virtualizer = useWindowVirtualizer({
    count,
    estimateSize: () => height,
    overscan: 8,
    scrollMargin: top,
    initialRect: { width: innerWidth, height: innerHeight },
  });
  const items = virtualizer.getVirtualItems();
  const from = items[0]?.index ?? 0;
  const to = from + items.length;
  return { ref, from, to, above: from * height, below: (count - to) * height };
}
