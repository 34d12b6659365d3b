// What many tests start from.

/** Whether tests run at full size, as under `scripts/test long`, and not in seconds. */
export const isLong = process.env.SPINIFEX_LONG === '1';

/** A small, crowded biome that calibrates quickly, with every stratum. */
export const scrub = {
  title: 'Test scrub',
  patches: { size: 16, cover: 0.6 },
  species: [
    {
      id: 'tree',
      stratum: 'canopy',
      per_hectare: 150,
      scale: [0.6, 1.2],
      height: 6,
      crown: 2,
      spacing: 3,
      footprint: 0.4,
      roots: 4,
      solid: true,
      patchiness: 0.5,
      gathers: [{ species: 'twig', count: [2, 5], radius: 2 }],
    },
    { id: 'bush', stratum: 'shrub', per_hectare: 1200, spacing: 1.2, root_aversion: 0.5 },
    { id: 'twig', stratum: 'debris', per_hectare: 300, align: 1 },
    { id: 'blade', stratum: 'grass', per_hectare: 8000, scale: [0.6, 1.2] },
  ],
};

/** A seeded source of random numbers (SplitMix32). */
export function seededRandom(seed) {
  let state = seed;
  const fraction = () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
  return {
    between: (low, high) => low + (high - low) * fraction(),
    below: (count) => Math.floor(count * fraction()),
    pick: (items) => items[Math.floor(items.length * fraction())],
  };
}
