// Spinifex's renderer for three.js. clients/web/README.md shows how to use it.
export { Api, ApiError } from '../api/index.ts';
export type { Environment } from './air/environment.ts';
export { BakedSource } from './baked/baked-source.ts';
export type { Instance } from './buffer.ts';
export { LOD_COLORS, type Overlay } from './ground/overlays.ts';
export { LiveSource } from './live-source.ts';
export type { Channel, RendererEvents, RendererOptions, Stats } from './options.ts';
export { type PackOptions, PackSource } from './packed/pack-source.ts';
export { SceneRenderer } from './scene-renderer.ts';
export type * from './source.ts';
export type { Pusher, TrampleView } from './wind/trample.ts';
export type { Air, WindView } from './wind/wind.ts';
