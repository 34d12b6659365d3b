// Seeds for packs, as proto/pack.md lays them out. The target mends their sizes and checksums.
const floats = (numbers) => Buffer.from(Float32Array.from(numbers).buffer);
const integers = (...numbers) => Buffer.from(BigUint64Array.from(numbers, BigInt).buffer);
const curve = (asked) => floats([asked, 1, 0.9, 0.8, 0.7, 0.6, 0.6, asked, 0]);

/** A Zstandard frame of one block, which is raw or a run of one byte. */
function frame(content, run = 0) {
  const size = run || content.length;
  const block = Buffer.alloc(3);
  block.writeUIntLE(1 | (run ? 2 : 0) | (size << 3), 0, 3);
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, size]), block, content]);
}

function archive(files) {
  const entries = Object.entries(files);
  let offset = 40 + 176 * entries.length;
  const table = entries.flatMap(([name, { length }]) => [
    Buffer.from(name.padEnd(160, '\0')),
    integers((offset += length) - length, length),
  ]);
  const head = [Buffer.from('\x89SPX\r\n\x1a\n', 'latin1'), integers(1, 0, 0, entries.length)];
  return Buffer.concat([...head, ...table, ...Object.values(files)]);
}

export function packs() {
  const calibration = Buffer.concat([integers(1, 2), Buffer.from([1, 0, 0, 0]), curve(0.1)]);
  return {
    readers: { 'src/assets/packs': /^archive\.c$/ },
    seeds: [
      archive({}),
      archive({
        'calibrations.bin': frame(calibration),
        'scene.json': frame(Buffer.from(' '), 200),
      }),
      Buffer.concat([Buffer.from('C'), curve(0.04), curve(0.3)]),
    ],
  };
}
