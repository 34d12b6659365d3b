// A plot that the server has sent whole, as a source for the renderer. Its ground is level.
import { ApiError, type Schemas } from '../../api/index.ts';
import { LiveSource } from '../../renderer/index.ts';
import type {
  Bin,
  Follower,
  HashedBuffer,
  Manifest,
  Rect,
  SceneDocument,
} from '../../renderer/index.ts';

const UID = 'plot';

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
}

/** The species table, in which each look has only this level. */
function speciesAt({ scene }: Schemas['Plot'], level: number): SceneDocument['species'] {
  const species = structuredClone(scene.species);
  for (const look of Object.values(species).flatMap(({ looks }) => looks)) {
    look.levels = [{ ...look.levels[level], screen_size: 1 }];
    look.hash = look.levels[0].hash ?? look.hash;
  }
  return species;
}

/** The gust texture is the only thing that it fetches. */
export class PlotSource extends LiveSource {
  #files = new Map<string, Uint8Array<ArrayBuffer>>();
  #scene: SceneDocument | undefined;
  #plot: Schemas['Plot'] | undefined;
  #follower: Follower | undefined;
  #revision = 0;

  get heldFiles(): string[] {
    return [...this.#files.keys()];
  }

  /** The plot may lack files that were held when it was asked for. Call it after `follow`. */
  show(plot: Schemas['Plot'], level: number): void {
    const looks = Object.values(plot.scene.species).flatMap((species) => species.looks);
    const hashes = [...plot.manifest.bins, ...looks.flatMap(({ levels }) => levels)].map(
      ({ hash = '' }) => hash,
    );
    const files = hashes.flatMap((hash) => {
      const bytes = this.#files.get(hash) ?? (hash in plot.files && bytesOf(plot.files[hash]));
      return bytes ? [[hash, bytes] as const] : [];
    });
    const [isFirst, revision] = [!this.#plot, ++this.#revision];
    this.#files = new Map(files);
    this.#plot = plot;
    const document = {
      ...plot.scene,
      species: speciesAt(plot, level),
      uid: UID,
      name: UID,
      revision,
    };
    this.#scene = document as SceneDocument;
    if (isFirst) this.#follower?.onConnection('open');
    if (isFirst) this.#follower?.onMessage({ type: 'wind', ...plot.wind });
    this.#follower?.onMessage({ type: 'resync', uid: UID, revision });
  }

  override follow(follower: Follower): void {
    this.#follower = follower;
  }

  override scene(): Promise<SceneDocument> {
    return present(this.#scene);
  }

  override async visible(): Promise<Manifest> {
    const { manifest } = await present(this.#plot);
    return { ...manifest, uid: UID, revision: this.#revision, over_budget: false };
  }

  override buffers(bins: readonly Bin[]): Promise<HashedBuffer[]> {
    return Promise.all(
      bins.map(async ({ hash }) => ({ hash, bytes: await present(this.#files.get(hash)) })),
    );
  }

  override async model(key: string, variant: number): Promise<ArrayBuffer> {
    const hash = this.#scene?.species[key]?.looks[variant]?.hash;
    return (await present(this.#files.get(hash ?? ''))).buffer;
  }

  override terrain(_: Rect, side: number): Promise<Float32Array> {
    return Promise.resolve(new Float32Array(side * side));
  }

  override async ground(_: Rect, side: number): Promise<Blob> {
    const { vegetation } = (await present(this.#scene)).layers;
    const canvas = new OffscreenCanvas(side, side);
    const context = canvas.getContext('2d', {
      willReadFrequently: true,
    }) as OffscreenCanvasRenderingContext2D;
    context.fillStyle = (vegetation as Schemas['Layer']).ground_color;
    context.fillRect(0, 0, side, side);
    return canvas.convertToBlob();
  }

  override clearings(): Promise<never[]> {
    return Promise.resolve([]);
  }

  /** The plot's wind is steady from time 0. */
  override time(): Promise<number> {
    return Promise.resolve(performance.now() / 1000);
  }
}

/** What is absent belonged to the plot before, and the renderer has been told of the new one. */
function present<T>(thing: T | undefined): Promise<T> {
  const gone = { status: 404, code: 'not_found', detail: 'The plot has been replaced.' } as const;
  return thing === undefined ? Promise.reject(new ApiError(gone)) : Promise.resolve(thing);
}
