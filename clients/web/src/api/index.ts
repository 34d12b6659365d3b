// A small typed client of the protocol, shared by the renderer and the editor.
export * from './client.ts';
export * from './stream.ts';
export type * from './types.ts';
