import {
  Anchor,
  Autocomplete,
  type AutocompleteProps,
  Checkbox,
  type CheckboxProps,
  FileButton,
  NativeSelect,
  type NativeSelectProps,
  NumberInput,
  type NumberInputProps,
  TagsInput,
  type TagsInputProps,
  Textarea,
  type TextareaProps,
  TextInput,
  type TextInputProps,
} from '@mantine/core';
import { useState } from 'react';
import type { Cursor } from './cursor';
import classes from './forms.module.css';

// Hints go below, so that the inputs of one line stay level. Nothing here is prose, or the user's own login.
const plain = {
  inputWrapperOrder: ['label', 'input', 'description', 'error'],
  autoComplete: 'off',
  autoCapitalize: 'off',
  spellCheck: false,
} satisfies TextInputProps;

const shownAtOnce = 50;

export function TextField({ of, ...props }: { of: Cursor<string> } & TextInputProps) {
  return (
    <TextInput {...plain} value={of.value ?? ''} onChange={(event) => of.set(event.currentTarget.value)} {...props} />
  );
}

export type Suggestions = (string | undefined)[] | undefined;

const distinct = (values: Suggestions = []) => [...new Set(values)].filter((value): value is string => !!value);

/** Any text, with suggestions. */
export function SuggestField({
  of,
  suggestions,
  ...props
}: { of: Cursor<string>; suggestions: Suggestions } & AutocompleteProps) {
  const all = distinct(suggestions);
  const value = of.value ?? '';
  // Someone who opens the list of a field that is filled in wants to see the other choices.
  const [narrowed, setNarrowed] = useState(false);
  const data = narrowed ? all.filter((each) => each.toLowerCase().includes(value.toLowerCase())) : all;
  return (
    <Autocomplete
      {...plain}
      data={data.slice(0, shownAtOnce)}
      filter={({ options }) => options}
      value={value}
      onChange={(text) => {
        setNarrowed(true);
        of.set(text);
      }}
      onFocus={() => setNarrowed(false)}
      classNames={{ option: classes.option }}
      {...props}
    />
  );
}

export function TagsField({
  of,
  suggestions,
  ...props
}: { of: Cursor<string[]>; suggestions?: Suggestions } & TagsInputProps) {
  return (
    <TagsInput
      {...plain}
      // A comma may be part of a pattern, and case matters.
      splitChars={[]}
      isDuplicate={(value, values) => values.includes(value)}
      data={distinct(suggestions)}
      limit={shownAtOnce}
      value={of.value ?? []}
      onChange={of.set}
      placeholder={of.value?.length ? undefined : 'Type, then press Enter'}
      classNames={{ option: classes.option }}
      {...props}
    />
  );
}

export function NumberField({ of, ...props }: { of: Cursor<number> } & NumberInputProps) {
  const onChange = (value: string | number) => of.set(value === '' || isNaN(Number(value)) ? undefined : Number(value));
  return (
    <NumberInput
      {...plain}
      hideControls
      allowDecimal={false}
      allowNegative={false}
      value={of.value ?? ''}
      onChange={onChange}
      {...props}
    />
  );
}

export function CheckField({ of, ...props }: { of: Cursor<boolean> } & CheckboxProps) {
  return <Checkbox checked={of.value ?? false} onChange={(event) => of.set(event.currentTarget.checked)} {...props} />;
}

type SelectProps<T extends string> = { of: Cursor<T>; choices: Record<string, string> } & NativeSelectProps;

/** One of some values. A stored value that is none of them is shown as it is. */
export function SelectField<T extends string>({ of, choices, ...props }: SelectProps<T>) {
  const value = of.value ?? '';
  const data = Object.entries(choices).map(([value, label]) => ({ value, label }));
  if (!Object.hasOwn(choices, value)) data.unshift({ value, label: value });
  return (
    <NativeSelect
      inputWrapperOrder={plain.inputWrapperOrder}
      data={data}
      value={value}
      onChange={(event) => of.set(event.currentTarget.value as T)}
      {...props}
    />
  );
}

const fileLimit = 1 << 20;

/** Lines of text, such as a key, that can also be taken from a file. */
export function FileField({ of, ...props }: { of: Cursor<string>; label: string } & TextareaProps) {
  const [fault, setFault] = useState<string>();
  async function load(file: File) {
    if (file.size > fileLimit) throw new Error('it is larger than the limit of 1 MiB');
    const bytes = new Uint8Array(await file.arrayBuffer());
    // Windows PowerShell redirects a command's output as UTF-16.
    const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
    const text = new TextDecoder(encoding).decode(bytes);
    if (text.includes('\ufffd')) throw new Error('it is not text, so export it as PEM, or with --armor');
    of.set(text.replace(/\r\n?/g, '\n'));
  }
  const choose = (file: File | null) => {
    setFault(undefined);
    if (file) load(file).catch((error: Error) => setFault(`${file.name} cannot be used: ${error.message}.`));
  };
  return (
    <div className={classes.file}>
      <Textarea
        {...plain}
        rows={4}
        resize="vertical"
        classNames={{ input: classes.code }}
        value={of.value ?? ''}
        onChange={(event) => {
          setFault(undefined);
          of.set(event.currentTarget.value);
        }}
        error={fault}
        {...props}
      />
      <FileButton onChange={choose}>
        {(button) => (
          <Anchor {...button} component="button" type="button" className={classes.choose}>
            Choose a file
          </Anchor>
        )}
      </FileButton>
    </div>
  );
}
