// The instances of one level of one model, from all bins, in one buffer: so draw calls go with the
// number of models in view, and not with bins times models. Records are copied in as they came, and
// a second attribute gives each the corner that it counts from.
import {
  type Camera,
  DynamicDrawUsage,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  Mesh,
  Sphere,
} from 'three';

import type { Part } from './model.ts';

/** Each of an instance's two attributes has this many 32-bit words. */
const WORDS = 4;
/** Room for this many more instances, so that a small pool is not made anew for each. */
const SPARE = 64;
/** A pool shrinks once it has room for this many times what it needs. */
const MOST_ROOM = 8;

export class InstancePool {
  readonly object = new Group();
  count = 0;

  readonly #parts: Part[];
  readonly #isForShadows: boolean;
  #meshes: Mesh<InstancedBufferGeometry>[] = [];
  #records = new Uint32Array(0);
  #extra = new Float32Array(0);
  #attributes: Record<string, InstancedBufferAttribute> = {};
  #cascade: { camera: Camera | undefined; count: number } = { camera: undefined, count: 0 };

  /** A pool is drawn either in the picture or in shadow maps. */
  constructor(parts: Part[], isForShadows: boolean) {
    // Each pool has geometries of its own, since three.js frees all the buffers of one together.
    this.#parts = parts.map((part) => ({ ...part, geometry: part.geometry.clone() }));
    this.#isForShadows = isForShadows;
  }

  get gpuBytes(): number {
    return this.#records.byteLength + this.#extra.byteLength;
  }

  /** This camera of a light's is shown only the first `count` instances. */
  setCascade(camera: Camera | undefined, count: number): void {
    this.#cascade = { camera, count };
  }

  /** Keeps its first instances, follows them with copies of these, and sends those to the GPU. */
  replaceFrom(kept: number, records: Uint32Array, extra: Float32Array): void {
    this.count = kept + records.length / WORDS;
    const room = this.#records.length / WORDS;
    if (this.count > room || room > MOST_ROOM * (this.count + SPARE)) {
      this.#resize(Math.ceil(1.5 * this.count) + SPARE, kept);
    }
    this.#records.set(records, WORDS * kept);
    this.#extra.set(extra, WORDS * kept);
    if (this.#records.length > 0 && this.#attributes.spxRecord?.array !== this.#records) {
      this.#remakeMeshes();
    } else if (records.length > 0) {
      for (const attribute of Object.values(this.#attributes)) {
        attribute.addUpdateRange(WORDS * kept, records.length);
        attribute.needsUpdate = true;
      }
    }
    this.object.visible = this.count > 0;
    const shown = this.#isForShadows ? 0 : this.count;
    this.#meshes.forEach(({ geometry }) => (geometry.instanceCount = shown));
  }

  /** Empties it, and frees its buffers. It may be filled again. */
  release(): void {
    this.#resize(0, 0);
    this.#removeMeshes();
    [this.count, this.#attributes] = [0, {}];
  }

  #resize(room: number, kept: number): void {
    const [records, extra] = [new Uint32Array(WORDS * room), new Float32Array(WORDS * room)];
    records.set(this.#records.subarray(0, WORDS * kept));
    extra.set(this.#extra.subarray(0, WORDS * kept));
    [this.#records, this.#extra] = [records, extra];
  }

  #removeMeshes(): void {
    this.#meshes.splice(0).forEach(({ geometry }) => geometry.dispose());
    this.object.clear();
  }

  #remakeMeshes(): void {
    const attribute = (array: Uint32Array | Float32Array) =>
      new InstancedBufferAttribute(array, WORDS).setUsage(DynamicDrawUsage);
    this.#attributes = { spxRecord: attribute(this.#records), spxExtra: attribute(this.#extra) };
    this.#removeMeshes();
    this.#meshes = this.#parts.map((part) => {
      const geometry = new InstancedBufferGeometry();
      geometry.index = part.geometry.index;
      geometry.attributes = { ...part.geometry.attributes, ...this.#attributes };
      geometry.boundingSphere = new Sphere();
      const mesh = new Mesh(geometry, part.material);
      mesh.customDepthMaterial = part.depthMaterial;
      mesh.castShadow = this.#isForShadows;
      mesh.onBeforeShadow = (_renderer, _scene, _camera, light) => {
        geometry.instanceCount = light === this.#cascade.camera ? this.#cascade.count : this.count;
      };
      mesh.onAfterShadow = () => (geometry.instanceCount = 0);
      mesh.receiveShadow = true;
      mesh.frustumCulled = false;
      mesh.raycast = () => undefined; // it would hit the model at the origin
      this.object.add(mesh);
      return mesh;
    });
  }
}
