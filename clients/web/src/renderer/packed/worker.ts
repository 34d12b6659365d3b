// The script of a pack's worker. It answers each call with its result, or with why it failed.
import { CoreError } from '../../core/index.ts';
import { PackHost } from './pack-host.ts';
import type { Answer, Call } from './pack-worker.ts';

const host = new PackHost();

async function answer({ id, method, values }: Call): Promise<Answer> {
  try {
    return { id, result: await Reflect.apply(host[method], host, values) };
  } catch (error) {
    const isFinal = error instanceof CoreError && error.code !== 'memory';
    return {
      id,
      failure: { isFinal, message: error instanceof Error ? error.message : String(error) },
    };
  }
}

addEventListener('message', ({ data }: MessageEvent<Call>) => {
  void answer(data).then((reply) => postMessage(reply));
});
