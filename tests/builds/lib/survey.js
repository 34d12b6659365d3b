// What ../digests.c prints, from spinifex.wasm. It runs in Node and in a page.

export function survey({ World, withBuffer }, pack, paint, [columns, rows]) {
  const [world, lines] = [new World(pack), []];
  const { rect_m: rect, bin_size_m: side } = world.info();
  const addBins = (label, lod) => {
    for (let z = Math.floor(rect[1] / side); z * side < rect[3]; z++) {
      for (let x = Math.floor(rect[0] / side); x * side < rect[2]; x++) {
        for (const set of ['plants', 'grass']) {
          const { count, hash } = withBuffer(world.bin(x, z, set, lod), 0, ({ info }) => info);
          if (count) lines.push(`${label}\t${[x, z, set, hash]}`);
        }
      }
    }
  };
  [0, 1, 3].forEach((lod) => addBins(`buffers lod=${lod}`, lod));
  world.instances(rect).forEach(({ species }) => lines.push(`species\t${species}`));
  const heights = new Uint8Array(world.heights(rect, columns, rows).buffer);
  const digits = Array.from(heights, (byte) => byte.toString(16).padStart(2, '0'));
  lines.push(`terrain\t${digits.join('')}`);
  world.paint(paint);
  addBins('painted', 0);
  world.destroy();
  return lines.join('\n');
}
