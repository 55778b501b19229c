import { powerOfTwo, roundUp } from "../integers.ts";
import { Binding, PARAM_BYTES } from "../wgsl/link.ts";
import type { Commands } from "./commands.ts";
import type { FaultRecord } from "./fault-record.ts";
import { type Gpu, Usage } from "./gpu.ts";
import { partsOf, type SlabRange } from "./heap.ts";
import type { Pipelines } from "./pipelines.ts";
import type { Readbacks } from "./readbacks.ts";

const SMALLEST_SLAB = 4 * 2 ** 20;
/** A slab doubles up to this size, and then grows in steps of it. */
const LARGEST_STEP = 256 * 2 ** 20;
const PIECE_BYTES = 4 * 2 ** 20;
const CACHED_BIND_GROUPS = 4096;
const SLAB_USAGE = Usage.storage | Usage.copySource | Usage.copyTarget;

/** The slabs that a dispatch binds, in order. */
export interface SlabSet {
  readonly slabs: readonly number[];
  readonly key: string;
}

/** The buffers behind the heap's slabs. They grow as they are used, so most programs have one, and one bind group. */
export class Slabs {
  readonly #gpu: Gpu;
  readonly #commands: Commands;
  readonly #readbacks: Readbacks;
  readonly #pipelines: Pipelines;
  readonly #faults: FaultRecord;
  readonly #slabBytes: number;
  readonly #buffers: GPUBuffer[] = [];
  readonly #sizes: number[] = [];
  /** The contents of each slab that waits on the host for its larger buffer, in pieces. */
  readonly #parked = new Map<number, Int32Array[]>();
  readonly #bindGroups = new Map<string, GPUBindGroup>();

  constructor(
    gpu: Gpu,
    commands: Commands,
    readbacks: Readbacks,
    pipelines: Pipelines,
    faults: FaultRecord,
    slabBytes: number,
  ) {
    this.#gpu = gpu;
    this.#commands = commands;
    this.#readbacks = readbacks;
    this.#pipelines = pipelines;
    this.#faults = faults;
    this.#slabBytes = slabBytes;
  }

  get reservedBytes(): number {
    return this.#sizes.reduce((sum, size) => sum + size, 0);
  }

  holds(range: Pick<SlabRange, "slab" | "start" | "end">): boolean {
    if (range.end <= this.#slabBytes) return range.end <= (this.#sizes[range.slab] ?? 0);
    return partsOf(range, this.#slabBytes).every((part) => this.holds(part));
  }

  /** The buffer that has a byte of a range, and where. */
  locate({ slab, start }: SlabRange, byteOffset: number): [buffer: GPUBuffer, byteOffset: number] {
    const at = start + byteOffset;
    return [this.#buffers[slab + Math.floor(at / this.#slabBytes)], at % this.#slabBytes];
  }

  /** If this fails, every slab keeps its contents. */
  async growToHold(ranges: readonly SlabRange[]): Promise<void> {
    for (const range of ranges.flatMap((each) => partsOf(each, this.#slabBytes)).sort((a, b) => b.end - a.end)) {
      if (!this.holds(range)) await this.#grow(range.slab, range.end);
    }
  }

  bindGroup({ slabs, key }: SlabSet): GPUBindGroup {
    const cached = this.#bindGroups.get(key);
    if (cached) return cached;
    if (this.#bindGroups.size >= CACHED_BIND_GROUPS) this.#bindGroups.clear();
    this.#gpu.counters.bindGroups++;
    const bindGroup = this.#gpu.device.createBindGroup({
      layout: this.#pipelines.layout(slabs.length).group,
      entries: [
        { binding: Binding.params, resource: { buffer: this.#commands.paramBuffer, size: PARAM_BYTES } },
        { binding: Binding.faultRecord, resource: { buffer: this.#faults.buffer } },
        { binding: Binding.gate, resource: { buffer: this.#faults.gate } },
        ...slabs.map((slab, i) => ({ binding: Binding.firstSlab + i, resource: { buffer: this.#buffers[slab] } })),
      ],
    });
    this.#bindGroups.set(key, bindGroup);
    return bindGroup;
  }

  dispose(): void {
    for (const buffer of this.#buffers.splice(0)) buffer?.destroy();
    this.#sizes.length = 0;
    this.#parked.clear();
    this.#bindGroups.clear();
  }

  async #grow(slab: number, end: number): Promise<void> {
    const needed = Math.max(end, this.#parked.get(slab)?.reduce((sum, piece) => sum + piece.byteLength, 0) ?? 0);
    const step = Math.min(LARGEST_STEP, Math.max(SMALLEST_SLAB, powerOfTwo(needed)));
    const create = (bytes: number): Promise<GPUBuffer> => this.#gpu.createLargeBuffer(bytes, SLAB_USAGE);
    const createEnough = (): Promise<GPUBuffer> =>
      create(Math.min(this.#slabBytes, roundUp(needed, step))).catch(() => create(needed));
    const grown = await createEnough().catch(async (error: Error) => {
      if (!this.#sizes[slab]) throw error;
      // There is no room for the old buffer and the new at once, but there may be for the difference.
      (await create(needed - this.#sizes[slab])).destroy();
      await this.#park(slab);
      return createEnough();
    });
    const old = this.#buffers[slab];
    if (this.#sizes[slab]) {
      this.#commands.encoder().copyBufferToBuffer(old, 0, grown, 0, old.size);
      this.#commands.submit();
      old.destroy();
    }
    for (const [i, piece] of this.#parked.get(slab)?.entries() ?? []) {
      this.#commands.write(grown, i * PIECE_BYTES, piece);
      // An upload holds memory of its own until it has run.
      this.#commands.submit();
      await this.#gpu.device.queue.onSubmittedWorkDone();
    }
    this.#parked.delete(slab);
    this.#buffers[slab] = grown;
    this.#sizes[slab] = grown.size;
    this.#bindGroups.clear();
  }

  /** Moves a slab's contents to the host, and frees its buffer. */
  async #park(slab: number): Promise<void> {
    const buffer = this.#buffers[slab];
    const pieces: Int32Array[] = [];
    for (let start = 0; start < buffer.size; start += PIECE_BYTES) {
      const bytes = Math.min(PIECE_BYTES, buffer.size - start);
      await this.#readbacks.makeRoom(bytes);
      pieces.push(new Int32Array(await this.#readbacks.read(buffer, start, bytes)));
    }
    this.#parked.set(slab, pieces);
    this.#sizes[slab] = 0;
    buffer.destroy();
    await this.#gpu.device.queue.onSubmittedWorkDone();
  }
}
