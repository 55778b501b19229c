import { type Allocation, type ContractKernel, OutOfMemoryError, type PlanBuffer } from "@kindling/graph";
import { type PartitionedKernel, WORKSPACE } from "../codegen/kernel-builder.ts";
import { type Prepacked, prepack } from "../kernels/contract/prepacked.ts";
import { packsOperands, partitionKernel } from "../kernels/partition-kernel.ts";
import type { Growable, Heap, HeapAllocation } from "./heap.ts";
import type { Launch, Machine } from "./machine.ts";

/** For all copies together. It holds a small model whole, and adds little to a large one. */
const BUDGET = 64 * 2 ** 20;
/** A heap this large makes no more copies. It is well below the size at which the heap may move. */
const LARGE_HEAP = 2 ** 29;
/** Smaller weights are packed from the cache, which is quick. */
const MIN_BYTES = 2 ** 19;
/** Packing whole costs several times as much as in passing, so weights that change often are left alone. */
const USES_BEFORE_PACKING = 8;

/** Packed copies of the weights that products keep reading unchanged. As a cache, they do not count as used memory. */
export class PackedWeights {
  readonly #heap: Heap;
  readonly #memory: Growable;
  readonly #known = new Map<Allocation, { uses: number; readonly copies: Map<string, HeapAllocation> }>();
  #bytes = 0;

  constructor(heap: Heap, memory: Growable) {
    this.#heap = heap;
    this.#memory = memory;
  }

  /** Counts a use, and tells whether there have been enough. */
  isSteady(weights: Allocation): boolean {
    const known = this.#known.get(weights) ?? { uses: 0, copies: new Map() };
    if (known.uses++ === 0) this.#known.set(weights, known);
    return known.uses > USES_BEFORE_PACKING;
  }

  /** The copy of steady weights, if there is one or room for one. */
  copyOf(weights: Allocation, { key, bytes }: Prepacked, fill: (copy: Allocation) => void): Allocation | undefined {
    const copies = this.#known.get(weights)?.copies;
    const { size, maxBytes } = this.#memory;
    const hasRoom = this.#bytes + bytes <= BUDGET && size + bytes <= Math.min(LARGE_HEAP, maxBytes / 2);
    if (!copies || copies.has(key) || !hasRoom) return copies?.get(key);
    try {
      const copy = this.#uncounted(() => this.#heap.allocate(bytes));
      fill(copy);
      this.#bytes += bytes;
      return copies.set(key, copy).get(key);
    } catch (error) {
      if (error instanceof OutOfMemoryError) return undefined;
      throw error;
    }
  }

  /** Call it when an allocation is written or freed. */
  forget(allocation: Allocation): void {
    const known = allocation.bytes >= MIN_BYTES && this.#known.get(allocation);
    if (!known) return;
    this.#known.delete(allocation);
    for (const copy of known.copies.values()) {
      this.#bytes -= copy.bytes;
      this.#uncounted(() => this.#heap.free(copy));
    }
  }

  /** Gives all its memory back, and tells whether that was any. */
  clear(): boolean {
    const hadAny = this.#bytes > 0;
    for (const allocation of this.#known.keys()) this.forget(allocation);
    return hadAny;
  }

  #uncounted<R>(change: () => R): R {
    const { usedBytes, peakBytes } = this.#heap;
    const result = change();
    Object.assign(this.#heap, { usedBytes, peakBytes });
    return result;
  }
}

/** What a plan's launches are made from. */
export interface PlanContext {
  readonly machine: Machine;
  readonly packedWeights: PackedWeights;
  readonly locate: (buffer: number) => PlanBuffer;
  /** The allocations that the plan writes. */
  readonly written: ReadonlySet<number>;
  launchesOf(position: number, kernels: readonly PartitionedKernel[]): Launch[];
}

/** A product's launches. If its larger operand may be steady, they are one that takes the packed copy when there is one. */
export function usingPackedWeights(
  kernel: ContractKernel,
  plain: readonly Launch[],
  plan: PlanContext,
): readonly Launch[] {
  const { machine, packedWeights, locate, written } = plan;
  const [weights] = [kernel.right, kernel.left]
    .filter(({ buffer, format, shift }) => !format && shift === undefined && !written.has(locate(buffer).allocation))
    .sort((a, b) => locate(b.buffer).bytes - locate(a.buffer).bytes);
  if (!weights || locate(weights.buffer).bytes < MIN_BYTES || kernel.left.buffer === kernel.right.buffer) return plain;
  const [{ position }] = plain;
  const source = locate(weights.buffer);
  const slot = locate(WORKSPACE.buffer).allocation;
  const prepare = (): { prepacked: Prepacked; fill: Launch[]; multiply: Launch[] } | false => {
    const { targets } = machine;
    const target = targets.native ?? targets.portable;
    const prepacked = packsOperands(kernel, target) && prepack(kernel, weights.buffer, target);
    if (!prepacked) return false;
    const copies = prepacked.copies.flatMap((copy) => partitionKernel(copy, targets));
    const [fill, multiply] = [copies, [prepacked.product]].map((each) => plan.launchesOf(position, each));
    return { prepacked: { ...prepacked, key: `${source.byteOffset} ${prepacked.key}` }, fill, multiply };
  };
  let packed: ReturnType<typeof prepare> | undefined;
  const run = (allocations: readonly Allocation[], numbers: Int32Array): void => {
    const runAll = (launches: readonly Launch[], copy?: Allocation): void => {
      for (const launch of launches) launch.run(copy ? [...allocations.slice(0, slot), copy] : allocations, numbers);
    };
    const allocation = allocations[source.allocation];
    const isSteady = packed !== false && packedWeights.isSteady(allocation);
    if (isSteady) packed ??= prepare();
    const ready = isSteady && packed;
    const copy = ready && packedWeights.copyOf(allocation, ready.prepacked, (blank) => runAll(ready.fill, blank));
    if (copy) runAll(ready.multiply, copy);
    else runAll(plain);
  };
  return [{ position, run }];
}
