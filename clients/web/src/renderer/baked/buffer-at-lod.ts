// A bake has files for only some levels of detail. This makes the buffer of any other.
import { countOf, decodeBuffer, RECORD_WORDS } from '../buffer.ts';

/** Places in a buffer's header, and in an entry of its table of batches: see proto/buffer.md. */
const AT = { table: 6, entryBytes: 8, lod: 14, count: 32, records: 36, first: 8, length: 12 };
const RECORD_BYTES = 4 * RECORD_WORDS;

/** `file` is of that level or a finer one. Plants stay, and each level halves the grass. */
export function bufferAtLod(file: Uint8Array, lod: number): Uint8Array {
  const buffer = decodeBuffer(file);
  const thinning = buffer.set === 'grass' ? 2 ** (lod - buffer.lod) : 1;
  const out = file.slice();
  const view = new DataView(out.buffer);
  const recordsAt = view.getUint32(AT.records, true);
  let count = 0;
  buffer.batches.forEach(({ records }, i) => {
    const entry = view.getUint16(AT.table, true) + i * view.getUint16(AT.entryBytes, true);
    const length = Math.ceil(countOf(records) / thinning);
    const kept = new Uint8Array(records.buffer, records.byteOffset, length * RECORD_BYTES);
    out.set(kept, recordsAt + count * RECORD_BYTES);
    view.setUint32(entry + AT.first, count, true);
    view.setUint32(entry + AT.length, length, true);
    count += length;
  });
  view.setUint8(AT.lod, lod);
  view.setUint32(AT.count, count, true);
  return out.slice(0, recordsAt + count * RECORD_BYTES);
}
