import { MergeView, unifiedMergeView } from '@codemirror/merge';
import { EditorView } from '@codemirror/view';
import { useEffect, useRef } from 'react';
import classes from './editor.module.css';
import { setup } from './setup';

interface Props {
  before: string;
  after: string;
  mode: 'split' | 'inline';
  /** Folds the lines that are far from a change. */
  compact?: boolean;
  label: string;
}

export function DiffView({ before, after, mode, compact, label }: Props) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const parent = element.current!;
    const options = {
      collapseUnchanged: compact ? { margin: 3, minSize: 4 } : undefined,
      // In a file that comes or goes whole, no word stands out.
      highlightChanges: Boolean(before && after),
      diffConfig: { scanLimit: 10_000, timeout: 500 },
    };
    const view =
      mode === 'split'
        ? new MergeView({
            ...options,
            parent,
            a: { doc: before, extensions: setup(`${label}, before`, true) },
            b: { doc: after, extensions: setup(`${label}, after`, true) },
          })
        : new EditorView({
            parent,
            doc: after,
            extensions: [setup(label, true), unifiedMergeView({ ...options, original: before, mergeControls: false })],
          });
    return () => view.destroy();
  }, [before, after, mode, compact, label]);
  return <div ref={element} className={classes.editor} role="group" aria-label={label} />;
}
