import type { Schema } from '@/api';
import { Cursor, isEmpty } from '@/forms/cursor';
import { editableMetadata } from '@/forms/metadata';

export type Application = Schema<'v1alpha1Application'>;
export type Spec = Schema<'v1alpha1ApplicationSpec'>;
export type Source = Schema<'v1alpha1ApplicationSource'>;

export function editable(app: Application): Application {
  return { metadata: editableMetadata(app.metadata), spec: app.spec };
}

export function sourcesOf(spec: Spec | undefined): Source[] {
  return spec?.sources?.length ? spec.sources : [spec?.source ?? {}];
}

/** Shows `source` and `sources` as one list. A spec keeps the spelling that it has for as long as it can. */
export function sourceList(spec: Cursor<Spec>): Cursor<Source[]> {
  return new Cursor(sourcesOf(spec.value), (list = []) => {
    if (spec.value?.sources?.length) spec.at('sources').set(list);
    else if (list.length <= 1) spec.at('source').set(list[0]);
    else new Cursor(spec.value, (rest) => spec.set({ ...rest, sources: list })).at('source').set(undefined);
  });
}

export const tools = ['helm', 'kustomize', 'directory', 'plugin'] as const;
export type Tool = (typeof tools)[number];

/** The tool that a source names itself. Otherwise the files in its folder decide. */
export function explicitTool(source: Source): Tool | undefined {
  return tools.find((tool) => (tool === 'plugin' ? source.plugin !== undefined : !isEmpty(source[tool])));
}

/** A source may have the settings of one tool only. */
export function withTool(source: Source, tool: Tool | undefined): Source {
  const kept: Source = Object.fromEntries(
    Object.entries(source).filter(([key]) => key === tool || !tools.includes(key as Tool)),
  );
  return tool === 'plugin' ? { plugin: {}, ...kept } : kept;
}

/** One of the sync options, such as CreateNamespace. Options that no control shows stay in the list. */
export function syncOption(options: Cursor<string[]>, name: string): Cursor<string> {
  const list = options.value ?? [];
  const isIt = (option: string) => option.startsWith(`${name}=`);
  return new Cursor(list.findLast(isIt)?.slice(name.length + 1), (value) =>
    options.set([...list.filter((option) => !isIt(option)), ...(value ? [`${name}=${value}`] : [])]),
  );
}

const finalizer = 'resources-finalizer.argocd.argoproj.io';

/** Whether the Application's objects are deleted with it. */
export function cascade(finalizers: Cursor<string[]>): Cursor<boolean> {
  const list = finalizers.value ?? [];
  const others = list.filter((name) => !name.startsWith(finalizer));
  return new Cursor(others.length < list.length, (on) => finalizers.set(on ? [...others, finalizer] : others));
}

export const isAutomated = (spec: Spec | undefined) =>
  !!spec?.syncPolicy?.automated && spec.syncPolicy.automated.enabled !== false;

/** Whether syncs are automatic. Turning them off keeps the choices beneath, for the day that they are turned on again. */
export function automation(spec: Cursor<Spec>): Cursor<boolean> {
  const automated = spec.at('syncPolicy').exact('automated');
  return new Cursor(isAutomated(spec.value), (on) => {
    const choices = { ...automated.value };
    delete choices.enabled;
    automated.set(on ? choices : isEmpty(choices) ? undefined : { ...choices, enabled: false });
  });
}

/** The name by which Kustomize finds an image: what stands before `=`, a tag or a digest. */
export function imageName(image: string): string {
  return image.replace(/[=@].*$/, '').replace(/:[^/]*$/, '');
}
