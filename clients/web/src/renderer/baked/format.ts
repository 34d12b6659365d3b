// The JSON files of a bake, as proto/bake.md has them, less what only the core reads.
import type { Clearing, Rect } from '../source.ts';

export interface Picture {
  rect: Rect;
  hash: string;
}

export interface Heightmap extends Picture {
  width: number;
  height: number;
}

export interface Images {
  terrain: Heightmap | null;
  ground: Picture | null;
}

export interface RegionEntry {
  x: number;
  z: number;
  hash: string;
}

export interface Index {
  format: string;
  version: number;
  region_size: number;
  scene: string;
  wind: string;
  overview: Images & { ground: Picture; beyond: Picture; cover?: Picture };
  regions: RegionEntry[];
}

export interface Region extends Images {
  x: number;
  z: number;
  terrain_patches?: Heightmap[];
  clearings: Clearing[];
}
