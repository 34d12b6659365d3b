// A struct of C in the module's memory, laid out from a list of its fields.
import { check, memory, type Scratch, textAt, withScratch } from './module.ts';

interface Scalars {
  u32: number;
  i32: number;
  u64: number;
  f32: number;
  f64: number;
  pointer: number;
  /** 64 bits, as 16 hex digits. It is only read. */
  hash: string;
  /** A pointer to text. It is only read. */
  text: string | undefined;
}

type Scalar = keyof Scalars;
type Field = Scalar | readonly ['f32' | 'f64', number];

export type Values<Fields> = {
  [Name in Exclude<keyof Fields, 'size'>]: Fields[Name] extends Scalar
    ? Scalars[Fields[Name]]
    : readonly number[];
};

export type ValuesOf<S> = S extends Struct<infer Fields> ? Values<Fields> : never;

const BYTES = { u32: 4, i32: 4, u64: 8, f32: 4, f64: 8, pointer: 4, hash: 8, text: 4 };

const READERS: { [Type in Scalar]: (view: DataView, at: number) => Scalars[Type] } = {
  u32: (view, at) => view.getUint32(at, true),
  i32: (view, at) => view.getInt32(at, true),
  u64: (view, at) => Number(view.getBigUint64(at, true)),
  f32: (view, at) => view.getFloat32(at, true),
  f64: (view, at) => view.getFloat64(at, true),
  pointer: (view, at) => view.getUint32(at, true),
  hash: (view, at) => view.getBigUint64(at, true).toString(16).padStart(16, '0'),
  text: (view, at) => (view.getUint32(at, true) ? textAt(view.getUint32(at, true)) : undefined),
};

function writeNumber(view: DataView, at: number, type: Scalar, value: number): void {
  view[type === 'f64' ? 'setFloat64' : type === 'f32' ? 'setFloat32' : 'setUint32'](
    at,
    value,
    true,
  );
}

export interface Member {
  name: string;
  type: Scalar;
  /** Of an array. */
  length?: number;
  offset: number;
}

const roundedUp = (offset: number, step: number) => step * Math.ceil(offset / step);

export class Struct<const Fields extends Record<string, Field>> {
  /** Its type in C. */
  readonly name: string;
  readonly members: Member[] = [];
  readonly bytes: number;

  constructor(name: string, fields: Fields) {
    let [end, alignment] = [0, 1];
    for (const [member, field] of Object.entries(fields)) {
      const [type, length] = typeof field === 'string' ? [field] : field;
      const offset = roundedUp(end, BYTES[type]);
      this.members.push({ name: member, type, length, offset });
      end = offset + BYTES[type] * (length ?? 1);
      alignment = Math.max(alignment, BYTES[type]);
    }
    this.name = name;
    this.bytes = roundedUp(end, alignment);
  }

  /** Of an array of them, the one at `index`. */
  read(pointer: number, index = 0): Values<Fields> {
    const view = new DataView(memory(), pointer + index * this.bytes);
    const values: Record<string, unknown> = {};
    for (const { name, type, length, offset } of this.members) {
      const at = (i: number) => READERS[type](view, offset + i * BYTES[type]);
      if (name !== 'size') {
        values[name] = length ? Array.from({ length }, (_, i) => at(i)) : at(0);
      }
    }
    return values as Values<Fields>;
  }

  /** Makes `count` of them, zeroed. The first has its size, and these values. */
  make(scratch: Scratch, values: Partial<Values<Fields>> = {}, count = 1): number {
    const pointer = scratch.room(Math.max(count, 1) * this.bytes);
    const view = new DataView(memory(), pointer);
    const given = { ...values, size: this.bytes } as Record<string, number | number[] | undefined>;
    for (const { name, type, length = 1, offset } of this.members) {
      const numbers = [given[name] ?? []].flat().slice(0, length);
      numbers.forEach((value, i) => writeNumber(view, offset + i * BYTES[type], type, value));
    }
    return pointer;
  }

  /** Calls a function that fills one, and gives that. */
  from(call: (out: number, scratch: Scratch) => number): Values<Fields> {
    return withScratch((scratch) => {
      const out = this.make(scratch);
      check(call(out, scratch));
      return this.read(out);
    });
  }
}
