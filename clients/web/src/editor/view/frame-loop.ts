// Animation frames on demand, so that a still page takes no time of the processor.

/** Gives a function that asks for a frame. `tick` returns whether it wants another. */
export function frameLoop(tick: () => boolean): () => void {
  let isAsked = false;
  const wake = () => {
    if (isAsked) return;
    isAsked = true;
    requestAnimationFrame(() => {
      isAsked = false;
      if (tick()) wake();
    });
  };
  return wake;
}
