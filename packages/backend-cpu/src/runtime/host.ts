import { scratchAddress } from "../codegen/memory-map.ts";
import type { Target } from "../codegen/target.ts";
import type { Platform } from "../platform/platform.ts";
import type { InstructionSet } from "../x86/instructions.ts";
import { type Growable, Heap, type HeapAllocation } from "./heap.ts";
import { Machine } from "./machine.ts";
import { PackedWeights } from "./packed-weights.ts";
import { kernelPreparer } from "./prepare-kernel.ts";

/** Machine code is hardly slower on a wide memory, so it moves early, while there is little to copy. */
const NATIVE_WIDENS_AT = 2 ** 30;
const WORTH_TOUCHING = 32 * 2 ** 20;

const SMALLER =
  'keep weights as "bfloat16", quantize() frozen ones and train a LoRA adapter, wrap blocks in checkpoint(), or use a GPU';
const WIDER = "run on Node 24 or later, or in a current Chrome or Firefox, where the limit is 16 GiB";

/**
 * The heap, and the machine whose memory holds it. That memory starts with 32-bit addresses, which cost nothing to
 * check. When the heap outgrows it, everything moves to the same addresses of a new machine with a wide memory.
 */
export class Host implements Growable {
  readonly heap: Heap;
  readonly packedWeights: PackedWeights;
  /** The bytes below the heap: the fixed areas and every thread's scratch. */
  readonly fixedBytes: number;
  machine: Machine;
  /** For the present machine. */
  prepareKernel: ReturnType<typeof kernelPreparer>;
  /** What has been made for the present machine, by its owner. It must not keep an earlier one's memory alive. */
  prepared: WeakMap<object, unknown> = new WeakMap();
  readonly #platform: Platform;
  #mayWiden = true;

  constructor(platform: Platform, target: Target, native: boolean | InstructionSet) {
    this.#platform = platform;
    this.machine = new Machine(platform, target, native);
    this.prepareKernel = kernelPreparer(this.machine);
    this.fixedBytes = scratchAddress(target.threads);
    this.heap = new Heap(this, this.fixedBytes);
    this.packedWeights = new PackedWeights(this.heap, this);
  }

  /** Packed weights make way for what does not fit beside them. */
  allocate(bytes: number): HeapAllocation {
    try {
      return this.heap.allocate(bytes);
    } catch (error) {
      if (this.packedWeights.clear()) return this.heap.allocate(bytes);
      throw error;
    }
  }

  get size(): number {
    return this.machine.memory.size;
  }

  get maxBytes(): number {
    return this.machine.memory.maxBytes;
  }

  get advice(): string {
    return `To make room, ${this.machine.memory.wide ? "" : `${WIDER}; or `}${SMALLER}`;
  }

  growTo(size: number): boolean {
    return this.machine.memory.growTo(size);
  }

  /** Hears that so many bytes are about to be in use. The first touch of each page is slow, so workers start on that. */
  expect(bytes: number): void {
    const end = this.fixedBytes + bytes;
    if (end < this.heap.highWater + WORTH_TOUCHING || this.machine.pool.threads === 1) return;
    this.prepareFor(end);
    if (this.growTo(end)) this.machine.pool.touch(this.heap.highWater, end);
  }

  /** Has every plan and kernel prepared anew when it is next run. */
  forgetPrepared(): void {
    this.prepared = new WeakMap();
    this.prepareKernel = kernelPreparer(this.machine);
  }

  prepareFor(size: number): void {
    const old = this.machine;
    if (!this.#mayWiden || size <= (old.native ? NATIVE_WIDENS_AT : this.maxBytes)) return;
    let wide: Machine;
    try {
      const { portable, native } = old.targets;
      wide = new Machine(this.#platform, { ...portable, wide: true }, native?.machineCode ?? false);
    } catch {
      this.#mayWiden = false;
      return;
    }
    if (wide.memory.maxBytes <= this.maxBytes || !wide.memory.growTo(size)) {
      wide.dispose();
      return;
    }
    for (const [start, end] of this.heap.ranges()) wide.memory.bytes.set(old.memory.bytes.subarray(start, end), start);
    old.dispose();
    this.machine = wide;
    this.forgetPrepared();
    this.#mayWiden = false;
  }
}
