// The part of the URL after '#', which holds the scene, the camera and the view.
//
// A page shows one scene for all its life. Opening another loads the page afresh, which the outbox
// survives, so nothing here has to be torn down.

type Key = 'scene' | 'camera' | 'view';

/** Browsers refuse to rewrite the address many times a second. */
const DELAY_MS = 250;

const unwritten = new Map<Key, string | undefined>();

export function readAddress(key: Key): string | undefined {
  return new URLSearchParams(location.hash.slice(1)).get(key) ?? undefined;
}

function flush(): void {
  const parts = new URLSearchParams(location.hash.slice(1));
  for (const [key, text] of unwritten) {
    if (text === undefined) parts.delete(key);
    else parts.set(key, text);
  }
  unwritten.clear();
  history.replaceState(null, '', `#${parts.toString().replaceAll('%2C', ',')}`);
}

/** Sets one part of the address, without adding to the browser's history. */
export function writeAddress(key: Key, text: string | undefined): void {
  if (unwritten.size === 0) setTimeout(flush, DELAY_MS);
  unwritten.set(key, text);
}

/** Reloads the page on a scene. Without a name, the page picks one. */
export function openScene(name?: string): void {
  flush();
  history.pushState(null, '', name ? `#scene=${encodeURIComponent(name)}` : location.pathname);
  location.reload();
}

/** Calls back when the user enters an address within this scene, and reloads for any other. */
export function followAddress(scene: string | undefined, onChange?: () => void): void {
  addEventListener('hashchange', () => {
    unwritten.clear();
    if (readAddress('scene') === scene) onChange?.();
    else location.reload();
  });
}
