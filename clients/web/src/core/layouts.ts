// The structs of spinifex.h, which says what each field means. A test holds them to the header.
import { Struct } from './struct.ts';

export const BUFFER_INFO = new Struct('spx_buffer_info_t', {
  size: 'u32',
  set: 'u32',
  lod: 'u32',
  x: 'i32',
  z: 'i32',
  bin_size_m: 'u32',
  count: 'u32',
  batch_count: 'u32',
  corner_m: ['f64', 3],
  bounds_m: ['f32', 6],
  hash: 'hash',
  records: 'pointer',
  cells: 'pointer',
});

export const BATCH = new Struct('spx_batch_t', {
  size: 'u32',
  variant: 'u32',
  first: 'u32',
  count: 'u32',
  species: 'text',
});

export const WIND_INFO = new Struct('spx_wind_info_t', {
  size: 'u32',
  event_count: 'u32',
  revision: 'u64',
  valid_from_s: 'f64',
  time_s: 'f64',
  mean_mps: ['f64', 2],
  gustiness: 'f64',
  offset_m: ['f64', 2],
  dust: 'f64',
});

export const WIND_EVENT = new Struct('spx_wind_event_t', {
  size: 'u32',
  type: 'u32',
  centre_m: ['f64', 2],
  direction: ['f64', 2],
  radius_m: 'f64',
  height_m: 'f64',
  strength_mps: 'f64',
  dust: 'f64',
  presence: 'f64',
  age_s: 'f64',
  duration_s: 'f64',
  is_clockwise: 'u32',
});

export const TRAMPLE_DEF = new Struct('spx_trample_def_t', {
  size: 'u32',
  cell_m: 'f64',
  recovery_s: 'f64',
});

export const PUSHER = new Struct('spx_pusher_t', {
  size: 'u32',
  is_airborne: 'u32',
  centre_m: ['f64', 3],
  radius_m: 'f64',
});

export const CAMERA = new Struct('spx_camera_t', {
  size: 'u32',
  type: 'u32',
  position_m: ['f64', 3],
  target_m: ['f64', 3],
  up: ['f64', 3],
  fov_y_deg: 'f64',
  ortho_height_m: 'f64',
  aspect: 'f64',
  near_m: 'f64',
  far_m: 'f64',
  view_projection: ['f64', 16],
  margin_m: 'f64',
  plants_distance_m: 'f64',
  grass_distance_m: 'f64',
  detail: 'f64',
  sets: 'u32',
  budget: 'u32',
  far_bins: 'u32',
});

export const EVENT = new Struct('spx_event_t', {
  size: 'u32',
  type: 'u32',
  slot: 'u32',
  x: 'i32',
  z: 'i32',
  set: 'u32',
  lod: 'u32',
  count: 'u32',
  over_budget: 'u32',
  request: 'u32',
  status: 'u32',
  data_size: 'u32',
  hash: 'hash',
  path: 'text',
  data: 'pointer',
  bounds_m: ['f32', 6],
  far_x: 'i32',
  far_z: 'i32',
});

export const LOOK = new Struct('spx_look_t', {
  size: 'u32',
  level_count: 'u32',
  bounds_m: ['f32', 6],
  screen_sizes: ['f32', 8],
});

export const LEVEL_RANGE = new Struct('spx_level_range_t', {
  size: 'u32',
  finer: ['f32', 2],
  own: ['f32', 2],
  shown: ['f32', 2],
});

export const BAKE_DEF = new Struct('spx_bake_def_t', {
  size: 'u32',
  folder: 'text',
  read: 'pointer',
  user: 'pointer',
});

export const WORLD_DEF = new Struct('spx_world_def_t', {
  size: 'u32',
  threads: 'u32',
  path: 'text',
  data: 'pointer',
  data_size: 'u32',
  cache_bytes: 'u32',
  run_task: 'pointer',
  user: 'pointer',
});

export const WORLD_INFO = new Struct('spx_world_info_t', {
  size: 'u32',
  bin_size_m: 'u32',
  rect_m: ['f64', 4],
  cache_bytes: 'u64',
  is_growing: 'u32',
});

export const INSTANCE = new Struct('spx_instance_t', {
  size: 'u32',
  variant: 'u32',
  position_m: ['f64', 3],
  yaw_deg: 'f64',
  scale: 'f64',
  species: 'text',
  id: 'text',
  is_solid: 'u32',
});

export const SHAPE = new Struct('spx_shape_t', {
  size: 'u32',
  type: 'u32',
  center_m: ['f64', 3],
  rotation: ['f64', 4],
  radius_m: 'f64',
  height_m: 'f64',
  size_m: ['f64', 3],
});

export const COLLIDER = new Struct('spx_collider_t', {
  size: 'u32',
  variant: 'u32',
  shape: 'pointer',
  species: 'text',
  root_m: ['f64', 3],
  scale: 'f64',
  points: 'pointer',
  point_count: 'u32',
});

export const HIT = new Struct('spx_hit_t', {
  size: 'u32',
  met: 'u32',
  position_m: ['f64', 3],
  normal: ['f64', 3],
  distance_m: 'f64',
  visibility: 'f64',
  root_m: ['f64', 3],
  species: 'text',
});

export const COVER = new Struct('spx_cover_t', {
  size: 'u32',
  hidden: 'f64',
  canopy: 'f64',
  grass_height_m: 'f64',
  y_m: 'f64',
});

export const STATE_INFO = new Struct('spx_state_info_t', {
  size: 'u32',
  instance_count: 'u32',
  area_count: 'u32',
  revision: 'u64',
});

// These two are of clients/wasm/selection.h, which is the renderer's own.

export const WEB_VIEW = new Struct('spx_web_view', {
  eye_m: ['f64', 3],
  forward: ['f64', 3],
  planes: ['f64', 24],
  magnification: 'f64',
  slack_m: 'f64',
  grass_reach_m: 'f64',
  near_shadows_m: 'f64',
  far_shadows_m: 'f64',
  is_orthographic: 'u32',
});

export const WEB_LIST = new Struct('spx_web_list', {
  count: 'u32',
  kept: 'u32',
  near_count: 'u32',
  room: 'u32',
  records: 'pointer',
  extras: 'pointer',
});
