// The scene for the renderer, on a stream that also tells the editor of the two libraries.
import { type SceneApi, SceneStream } from '../../api/index.ts';
import { type Follower, LiveSource } from '../../renderer/index.ts';

export class EditorSource extends LiveSource {
  /** Called on connecting, and when a library has changed. */
  onLibrary: ((library: 'biomes' | 'models') => void) | undefined;
  #stream: SceneStream | undefined;

  constructor(private readonly api: SceneApi) {
    super(api);
  }

  override reconnect(): void {
    this.#stream?.reconnect();
  }

  /** The page has one renderer, for all its life. */
  override follow(follower: Follower): void {
    this.#stream = new SceneStream(this.api, {
      topics: ['wind', 'changes', 'models', 'biomes'],
      onMessage: (message) => {
        if (message.type === 'biomes' || message.type === 'models') this.onLibrary?.(message.type);
        if (message.type !== 'biomes') follower.onMessage(message);
      },
      onOpen: () => follower.onConnection('open'),
      onLost: (error) => follower.onConnection(error.status === 404 ? 'missing' : 'lost', error),
    });
  }
}
