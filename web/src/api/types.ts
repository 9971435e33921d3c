import type { components, paths } from './schema';

/** A type of the API, by its name in /swagger.json. */
export type Schema<Name extends keyof components['schemas']> = components['schemas'][Name];

export type GetPath = { [P in keyof paths]: paths[P] extends { get: object } ? P : never }[keyof paths];

type Operation<P extends GetPath> = Extract<paths[P], { get: object }>['get'];

type Given<T, Key extends string> = T extends { [K in Key]?: infer Value } ? NonNullable<Value> : never;

type Declared<P extends GetPath, Where extends string> = Given<Given<Operation<P>, 'parameters'>, Where>;

/** The path and query parameters of a GET. Every route also takes `fields`. */
export type Params<P extends GetPath> = {
  path?: Declared<P, 'path'>;
  query?: ([Declared<P, 'query'>] extends [never] ? unknown : Declared<P, 'query'>) & { fields?: string };
};

export type Reply<P extends GetPath> =
  Operation<P> extends { responses: { 200: { content: { 'application/json': infer Body } } } } ? Body : never;

/** One message of a stream. */
export type Message<P extends GetPath> = Given<Reply<P>, 'result'>;
