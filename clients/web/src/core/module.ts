// spinifex.wasm: loading it, and passing values to and from its memory.
// Invariant: any call may grow that memory, so no view of it is kept across one.

/** The functions of spinifex.h and of clients/wasm. A pointer is a number. */
type Functions = Record<`spx_${string}`, (...values: number[]) => number>;

interface Exports extends Functions {
  memory: WebAssembly.Memory;
  _initialize(): void;
}

/** The results of spinifex.h, from 1. */
const CODES = ['argument', 'data', 'memory', 'system', 'unsupported', 'busy', 'gap'] as const;

/** The message names the cause and the mend. */
export class CoreError extends Error {
  override name = 'CoreError';
  readonly code: (typeof CODES)[number];

  constructor(code: CoreError['code'], message: string) {
    super(message);
    this.code = code;
  }
}

export type CoreSource = string | URL | BufferSource | WebAssembly.Module;

let loading: Promise<WebAssembly.Module> | undefined;
let loaded: Exports | undefined;
/** Those of the calls that are under way, the innermost last. */
const callbacks: ((...pointers: number[]) => number)[] = [];

async function compile(source: CoreSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) {
    return source;
  }
  if (typeof source !== 'string' && !(source instanceof URL)) {
    return WebAssembly.compile(source);
  }
  const response = await fetch(source);
  if (!response.ok) {
    throw new Error(`${response.url} gave ${response.status}. Serve spinifex.wasm there.`);
  }
  return WebAssembly.compile(await response.arrayBuffer());
}

async function instantiate(source: CoreSource): Promise<WebAssembly.Module> {
  const module = await compile(source);
  const callBack = (_user: number, ...pointers: number[]) =>
    callbacks[callbacks.length - 1](...pointers);
  // The C library names these for its standard error, which nothing writes to.
  const [fd_close, fd_seek, fd_write] = [0, 1, 2].map(() => () => 8); // "bad descriptor"
  const instance = await WebAssembly.instantiate(module, {
    env: { spx_host_read: callBack, spx_host_visit: callBack },
    wasi_snapshot_preview1: { fd_close, fd_seek, fd_write },
  });
  loaded = instance.exports as unknown as Exports;
  loaded._initialize();
  return module;
}

/**
 * Await this before any other call. It takes spinifex.wasm by URL, as bytes or compiled, and gives
 * it compiled, to post to a worker. Once it has succeeded, further calls load nothing.
 */
export function loadCore(source: CoreSource): Promise<WebAssembly.Module> {
  loading ??= instantiate(source).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

export function core(): Exports {
  if (!loaded) {
    throw new Error('spinifex.wasm is not loaded. Await loadCore first.');
  }
  return loaded;
}

/** Throws unless a function's result is success. */
export function check(result: number): void {
  if (result !== 0) {
    throw new CoreError(CODES[result - 1], textAt(core().spx_get_error()));
  }
}

/** Throws if the pointer is null. */
export function allocated(pointer: number): number {
  if (pointer === 0) {
    throw new CoreError('memory', 'Memory ran out. Free some, and try again.');
  }
  return pointer;
}

export const memory = (): ArrayBuffer => core().memory.buffer;

export const wordAt = (pointer: number): number => new Uint32Array(memory(), pointer, 1)[0];

export function textAt(pointer: number): string {
  const rest = new Uint8Array(memory(), pointer);
  return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
}

// Each of these is a copy.

export function bytesAt(pointer: number, count: number): Uint8Array<ArrayBuffer> {
  return new Uint8Array(memory(), pointer, count).slice();
}

export function floatsAt(pointer: number, count: number): Float32Array<ArrayBuffer> {
  return new Float32Array(memory(), pointer, count).slice();
}

/** The memory of one call's arguments and results. Each method gives a pointer. */
export class Scratch {
  readonly #blocks: number[] = [];

  /** Zeroed. */
  room(bytes: number): number {
    const isPossible = bytes >= 0 && bytes < 2 ** 31;
    const pointer = allocated(isPossible ? core().spx_web_allocate(bytes) : 0);
    this.#blocks.push(pointer);
    return pointer;
  }

  /** A NUL follows them. */
  bytes(bytes: Uint8Array): number {
    const pointer = this.room(bytes.length + 1);
    new Uint8Array(memory()).set(bytes, pointer);
    return pointer;
  }

  text(text: string): number {
    return this.bytes(new TextEncoder().encode(text));
  }

  /** A pointer and a size. */
  json(value: object): [number, number] {
    const bytes = new TextEncoder().encode(JSON.stringify(value));
    return [this.bytes(bytes), bytes.length];
  }

  doubles(values: ArrayLike<number>): number {
    return this.bytes(new Uint8Array(Float64Array.from(values).buffer));
  }

  free(): void {
    this.#blocks.splice(0).forEach((pointer) => core().spx_web_free(pointer));
  }
}

export function withScratch<T>(work: (scratch: Scratch) => T): T {
  const scratch = new Scratch();
  try {
    return work(scratch);
  } finally {
    scratch.free();
  }
}

/** Calls a function whose last argument is where to put a pointer or a count, and gives that. */
export function wordFrom(call: (out: number, scratch: Scratch) => number): number {
  return withScratch((scratch) => {
    const out = scratch.room(4);
    check(call(out, scratch));
    return wordAt(out);
  });
}

/** Likewise for one that fills so many floats. */
export function floatsFrom(count: number, call: (out: number, scratch: Scratch) => number) {
  return withScratch((scratch) => {
    const out = scratch.room(4 * count);
    check(call(out, scratch));
    return floatsAt(out, count);
  });
}

/**
 * Has the module's reader and visitor call back during some work. What the callback throws is held
 * until the work ends, since the C could not free what it holds.
 */
export function withCallback<T>(callback: (...pointers: number[]) => number, work: () => T): T {
  const thrown: unknown[] = [];
  callbacks.push((...pointers) => {
    try {
      return callback(...pointers);
    } catch (error) {
      thrown.push(error);
      return 0;
    }
  });
  try {
    const result = work();
    if (thrown.length === 0) {
      return result;
    }
  } catch (error) {
    thrown.push(error);
  } finally {
    callbacks.pop();
  }
  throw thrown[0];
}

/** Something in the module's memory, which stays there until it is destroyed. */
export abstract class Handle {
  #pointer: number;
  readonly #kind: string;

  /** `spx_KIND_destroy` destroys it. */
  constructor(kind: string, pointer: number) {
    this.#kind = kind;
    this.#pointer = pointer;
  }

  /** Null once it is destroyed, which the module's functions refuse. */
  get pointer(): number {
    return this.#pointer;
  }

  destroy(): void {
    core()[`spx_${this.#kind}_destroy`](this.#pointer);
    this.#pointer = 0;
  }
}
