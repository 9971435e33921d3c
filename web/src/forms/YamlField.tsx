import { Textarea, type TextareaProps } from '@mantine/core';
import { useState } from 'react';
import { messageOf } from '@/api';
import { parseYaml, toYaml } from '@/ui/editor/yaml';
import type { Cursor } from './cursor';
import classes from './forms.module.css';
import { same } from './merge';

/** An object of any shape, as YAML. Text that does not parse stops the form's save. */
export function YamlField({ of, ...props }: { of: Cursor<unknown> } & TextareaProps) {
  const [typed, setTyped] = useState<{ text: string; value: unknown; fault?: string }>();
  const { text, fault = '' } = typed && same(typed.value, of.value) ? typed : { text: toYaml(of.value), fault: '' };
  function change(text: string) {
    try {
      const parsed = /^\s*[^#\s]/m.test(text) ? parseYaml(text) : {};
      const value = Object.keys(parsed).length > 0 ? parsed : undefined;
      setTyped({ text, value });
      of.set(value);
    } catch (error) {
      setTyped({ text, value: of.value, fault: messageOf(error) });
    }
  }
  return (
    <Textarea
      rows={Math.min(Math.max(text.split('\n').length, 3), 20)}
      spellCheck={false}
      classNames={{ input: classes.code }}
      inputWrapperOrder={['label', 'input', 'description', 'error']}
      ref={(input) => input?.setCustomValidity(fault)}
      value={text}
      onChange={(event) => change(event.currentTarget.value)}
      error={fault}
      {...props}
    />
  );
}
