import { powerOfTwo } from "../integers.ts";
import { Binding, PARAM_BYTES } from "../wgsl/link.ts";
import type { Commands } from "./commands.ts";
import type { FaultRecord } from "./fault-record.ts";
import { type Gpu, Usage } from "./gpu.ts";
import type { SlabRange } from "./heap.ts";
import type { Pipelines } from "./pipelines.ts";

const SMALLEST_SLAB = 4 * 2 ** 20;
const CACHED_BIND_GROUPS = 4096;
const SLAB_USAGE = Usage.storage | Usage.copySource | Usage.copyTarget;

/** The slabs that a dispatch binds, in order. */
export interface SlabSet {
  readonly slabs: readonly number[];
  readonly key: string;
}

/** The buffers behind the heap's slabs. They grow by doubling, so most programs have one, and one bind group. */
export class Slabs {
  readonly #gpu: Gpu;
  readonly #commands: Commands;
  readonly #pipelines: Pipelines;
  readonly #faults: FaultRecord;
  readonly #maxBytes: number;
  readonly #buffers: GPUBuffer[] = [];
  readonly #sizes: number[] = [];
  readonly #bindGroups = new Map<string, GPUBindGroup>();

  constructor(gpu: Gpu, commands: Commands, pipelines: Pipelines, faults: FaultRecord, maxBytes: number) {
    this.#gpu = gpu;
    this.#commands = commands;
    this.#pipelines = pipelines;
    this.#faults = faults;
    this.#maxBytes = maxBytes;
  }

  get reservedBytes(): number {
    return this.#sizes.reduce((sum, size) => sum + size, 0);
  }

  holds({ slab, end }: SlabRange): boolean {
    return end <= (this.#sizes[slab] ?? 0);
  }

  bufferOf({ slab }: SlabRange): GPUBuffer {
    return this.#buffers[slab];
  }

  /** If this fails, every slab keeps its contents. */
  async growToHold(ranges: readonly SlabRange[]): Promise<void> {
    for (const range of ranges.toSorted((a, b) => b.end - a.end)) {
      if (this.holds(range)) continue;
      const generous = Math.min(this.#maxBytes, Math.max(SMALLEST_SLAB, powerOfTwo(range.end)));
      const grown = await this.#gpu
        .createLargeBuffer(generous, SLAB_USAGE)
        .catch(() => this.#gpu.createLargeBuffer(range.end, SLAB_USAGE));
      const old = this.#buffers[range.slab];
      if (old) {
        this.#commands.encoder().copyBufferToBuffer(old, 0, grown, 0, old.size);
        this.#commands.submit();
        old.destroy();
      }
      this.#buffers[range.slab] = grown;
      this.#sizes[range.slab] = grown.size;
      this.#bindGroups.clear();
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
    this.#bindGroups.clear();
  }
}
