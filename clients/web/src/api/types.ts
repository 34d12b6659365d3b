// The protocol's types. `npm run types` makes schema.d.ts from proto/openapi.json.
import type { components, paths } from './schema.d.ts';

/** Every schema by its name in openapi.json, such as `Schemas['Scene']`. */
export type Schemas = components['schemas'];

export type Method = 'get' | 'put' | 'post' | 'patch' | 'delete';

type ScenePrefix = '/v1/scenes/{scene}';

/** The routes of the server, and those under one scene, where '' is the scene itself. */
export type ServerRoutes = paths;
export type SceneRoutes = {
  [P in keyof paths as P extends `${ScenePrefix}${infer Rest}` ? Rest : never]: paths[P];
};

/** The routes of a table that take a method. */
export type RouteWith<Table, M extends Method> = string &
  { [P in keyof Table]: Table[P] extends Record<M, object> ? P : never }[keyof Table];

export type Operation<Table, M extends Method, P extends keyof Table> =
  Table[P] extends Record<M, infer Found> ? Found : never;

type JsonOf<Message> = Message extends { content: { 'application/json': infer Json } }
  ? Json
  : undefined;

export type BodyOf<Op> = Op extends { requestBody?: infer Body }
  ? Exclude<JsonOf<Body>, undefined> | Blob
  : never;

export type ReplyOf<Op> = Op extends { responses: infer Replies }
  ? JsonOf<Replies[keyof Replies & (200 | 201 | 202 | 204)]>
  : never;
