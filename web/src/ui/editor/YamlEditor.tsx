import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { Transaction } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { useEffect, useEffectEvent, useRef } from 'react';
import classes from './editor.module.css';
import { setup } from './setup';

interface Props {
  value: string;
  /** Without it, the text cannot be edited. */
  onChange?: (value: string) => void;
  label: string;
  /** Without it, the editor is as tall as its text. */
  height?: number | string;
}

// Left to itself, Chromium copies the replaced text's colour into a style attribute, which the policy refuses.
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== 'insertText' || !data || view.state.readOnly || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    return true;
  },
});

export function YamlEditor({ value, onChange, label, height }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const readOnly = !onChange;
  const latest = useEffectEvent(() => value);
  const report = useEffectEvent((text: string) => onChange?.(text));

  useEffect(() => {
    const editor = new EditorView({
      parent: parent.current!,
      doc: latest(),
      extensions: [
        setup(label, readOnly),
        history(),
        typeOverSelection,
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((t) => t.docChanged && !t.annotation(Transaction.remote))) report(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, readOnly]);

  useEffect(() => {
    const editor = view.current!;
    const shown = editor.state.doc.toString();
    if (shown === value) return;
    // Replacing only what differs keeps the reader's place in a live object.
    let from = 0;
    let tail = 0;
    const shorter = Math.min(shown.length, value.length);
    while (from < shorter && shown[from] === value[from]) from++;
    while (from + tail < shorter && shown.at(-1 - tail) === value.at(-1 - tail)) tail++;
    editor.dispatch({
      changes: { from, to: shown.length - tail, insert: value.slice(from, value.length - tail) },
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
  }, [value]);

  return <div ref={parent} className={classes.editor} style={{ height }} />;
}
