import { Button, Highlight, Text } from '@mantine/core';
import { useVirtualizer } from '@tanstack/react-virtual';
import Anser from 'anser';
import { ArrowDown } from 'lucide-react';
import { memo, useLayoutEffect, useRef, useState } from 'react';
import type { LogLine } from '../model/logBuffer';
import classes from './drawer.module.css';

interface Look {
  times: boolean;
  pods: boolean;
  sought: string;
}

const lineHeight = 20;
// A program's own colours would not be legible in both themes, so each becomes the nearest of the theme's.
const tones: Record<string, string> = {
  red: 'bad',
  green: 'good',
  yellow: 'warn',
  blue: 'busy',
  cyan: 'busy',
  magenta: 'accent',
};

export function LogLines({ lines: newest, wrap, ...look }: Look & { lines: readonly LogLine[]; wrap: boolean }) {
  const scroller = useRef<HTMLDivElement>(null);
  const last = useRef({ scrollTop: 0, clientHeight: 0 });
  // Once the reader scrolls up, the lines stay as they were, even if the buffer drops them.
  const [held, hold] = useState<readonly LogLine[]>();
  const lines = held ?? newest;
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    getItemKey: (i) => lines[i]?.id ?? i,
    estimateSize: () => lineHeight,
    overscan: 20,
  });
  const items = virtualizer.getVirtualItems();
  const height = virtualizer.getTotalSize();
  // The virtualizer would otherwise remember the height of every wrapped line that ever passed.
  const generation = Math.floor((lines[0]?.id ?? 0) / 10_000);
  useLayoutEffect(() => virtualizer.measure(), [virtualizer, wrap, generation]);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (held || !box) return;
    const follow = () => {
      box.scrollTo({ top: height });
      last.current = { scrollTop: box.scrollTop, clientHeight: box.clientHeight };
    };
    follow();
    const observer = new ResizeObserver(follow);
    observer.observe(box);
    return () => observer.disconnect();
  }, [held, lines, height]);

  return (
    <>
      <div
        ref={scroller}
        className={classes.log}
        data-wrap={wrap || undefined}
        role="log"
        aria-label="Log"
        aria-live="off"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          if (scrollHeight - scrollTop - clientHeight < 2) hold(undefined);
          // A change of the window's size moves the lines too, and is no wish to stop following.
          else if (scrollTop < last.current.scrollTop && clientHeight === last.current.clientHeight) hold(lines);
          last.current = { scrollTop, clientHeight };
        }}
      >
        <div style={{ height, paddingTop: items[0]?.start }}>
          {items.map(({ key, index }) => (
            <div
              key={key}
              ref={wrap ? virtualizer.measureElement : undefined}
              data-index={index}
              className={classes.line}
            >
              {lines[index] && <Line line={lines[index]} {...look} />}
            </div>
          ))}
        </div>
      </div>
      {held && (
        <Button
          size="xs"
          className={classes.newest}
          leftSection={<ArrowDown size={14} />}
          onClick={() => hold(undefined)}
        >
          Newest lines
        </Button>
      )}
    </>
  );
}

const Line = memo(function Line({ line, times, pods, sought }: Look & { line: LogLine }) {
  const prefix = [times && line.time.replace(/(\.\d*)?Z$/, 'Z'), pods && line.pod].filter(Boolean).join(' ');
  return (
    <>
      {prefix && (
        <Text span inherit c="dimmed">
          {prefix}{' '}
        </Text>
      )}
      {Anser.ansiToJson(line.text, { use_classes: true, remove_empty: true }).map(({ content, fg, decorations }, i) => {
        const tone = tones[fg?.split('-').at(-1) ?? ''];
        return (
          <span
            key={i}
            style={{ color: tone && `var(--k-${tone})`, fontWeight: decorations.includes('bold') ? 700 : undefined }}
          >
            {sought ? (
              <Highlight span inherit highlight={sought} highlightStyles={{ backgroundColor: 'var(--k-warn-bg)' }}>
                {content}
              </Highlight>
            ) : (
              content
            )}
          </span>
        );
      })}
    </>
  );
});
