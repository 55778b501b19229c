import { CONTROL, PAGE_BYTES } from "../codegen/memory-map.ts";
import { type MemoryType, maxPages } from "../wasm/module.ts";

/** The WebAssembly memory, and views of it that stay current as it grows. */
export class LinearMemory {
  readonly wasm: WebAssembly.Memory;
  readonly maxBytes: number;
  readonly wide: boolean;
  bytes!: Uint8Array;
  ints!: Int32Array;
  floats!: Float32Array;

  constructor(initialBytes: number, type: MemoryType) {
    this.wide = type.wide ?? false;
    const rest = { shared: type.sharedMemory, ...(this.wide && { address: "i64" as const }) };
    const initial = Math.ceil(initialBytes / PAGE_BYTES);
    // A shared memory reserves its maximum at once, which phones and 32-bit systems refuse.
    for (let maximum = maxPages(type); ; maximum /= 2) {
      try {
        this.wasm = new WebAssembly.Memory({ initial: this.#pages(initial), maximum: this.#pages(maximum), ...rest });
        this.maxBytes = maximum * PAGE_BYTES;
        break;
      } catch (error) {
        if (!(error instanceof RangeError) || maximum / 2 < initial) throw error;
      }
    }
    this.#refresh();
  }

  get size(): number {
    return this.bytes.length;
  }

  /** Returns whether the memory now has at least this size. */
  growTo(size: number): boolean {
    if (size > this.maxBytes) return false;
    if (size <= this.size) return true;
    try {
      this.wasm.grow(this.#pages(Math.ceil((size - this.size) / PAGE_BYTES)));
    } catch (error) {
      if (error instanceof RangeError) return false;
      throw error;
    }
    this.#refresh();
    return true;
  }

  /** A wide memory counts in bigints, which an engine that lacks such memory refuses. */
  #pages(count: number): number {
    return (this.wide ? BigInt(count) : count) as number;
  }

  #refresh(): void {
    const { buffer } = this.wasm;
    this.bytes = new Uint8Array(buffer);
    this.ints = new Int32Array(buffer);
    this.floats = new Float32Array(buffer);
    this.ints[CONTROL.pages] = buffer.byteLength / PAGE_BYTES;
  }
}
