import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { search, searchKeymap } from '@codemirror/search';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { cspNonce } from '@/api';

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--k-accent)' },
  { tag: [tags.string, tags.special(tags.string)], color: 'var(--k-good)' },
  { tag: [tags.labelName, tags.typeName, tags.keyword], color: 'var(--k-warn)' },
  { tag: [tags.comment, tags.meta], color: 'var(--mantine-color-dimmed)' },
]);

/** What the editor and the diff share. Their colours are in editor.module.css. */
export const setup = (label: string, readOnly: boolean): Extension => [
  EditorView.cspNonce.of(cspNonce),
  EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
  EditorView.lineWrapping,
  EditorState.readOnly.of(readOnly),
  lineNumbers(),
  highlightSpecialChars(),
  // Only the lines in sight are drawn, so the browser's own search would miss the others.
  search({ top: true }),
  keymap.of(searchKeymap),
  yaml(),
  syntaxHighlighting(colours),
];
