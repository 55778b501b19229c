import { type Access, type Allocation, type ContractKernel, OutOfMemoryError, type PlanBuffer } from "@kindling/graph";
import { WORKSPACE } from "../codegen/kernel-builder.ts";
import { type Prepacked, prepack } from "../kernels/contract/prepacked.ts";
import { packsOperands, partitionKernel } from "../kernels/partition-kernel.ts";
import type { Growable, Heap, HeapAllocation } from "./heap.ts";
import { launchOf } from "./kernel-launch.ts";
import { addressOf, type Launch, type Machine, slotOf } from "./machine.ts";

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
  copyOf(weights: Allocation, { key, bytes }: PackedProduct, fill: (copy: Allocation) => void): Allocation | undefined {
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

/** A product that takes one of its operands packed, in place of the workspace, and how to pack that. */
export interface PackedProduct extends Pick<Prepacked, "key" | "bytes"> {
  readonly fill: Launch;
  readonly multiply: Launch;
}

export function packedProduct(machine: Machine, kernel: ContractKernel, buffer: number): PackedProduct | null {
  const { targets } = machine;
  const target = targets.native ?? targets.portable;
  const prepacked = packsOperands(kernel, target) && prepack(kernel, buffer, target);
  if (!prepacked) return null;
  const { key, bytes, copies, product } = prepacked;
  // The products of other lengths mostly find the copy made.
  const fill: Launch = (...run) => {
    const pieces = copies().flatMap((copy) => partitionKernel(copy, targets));
    launchOf(machine, pieces)(...run);
  };
  return { key, bytes, fill, multiply: launchOf(machine, [product]) };
}

/** The larger of a product's operands that the plan does not write, if it is worth keeping packed. */
export function weightsOf(
  { left, right }: ContractKernel,
  placeOf: (buffer: number) => PlanBuffer,
  isWritten: readonly boolean[],
): number | undefined {
  const bytesOf = ({ buffer, format, shift }: Access): number =>
    format || shift !== undefined || isWritten[placeOf(buffer).allocation] ? 0 : placeOf(buffer).bytes;
  const larger = bytesOf(left) > bytesOf(right) ? left : right;
  return bytesOf(larger) >= MIN_BYTES && left.buffer !== right.buffer ? larger.buffer : undefined;
}

/** A product's `plain` launch, which gives way to one on a packed copy of its weights once those are steady. */
export function usingPackedWeights(
  packedWeights: PackedWeights,
  { allocation, byteOffset }: PlanBuffer,
  plain: Launch,
  prepare: () => PackedProduct | null,
): Launch {
  let packed: PackedProduct | null | undefined;
  return (addresses, numbers, allocations) => {
    if (packed === null) return plain(addresses, numbers, allocations);
    const launchOn = (copy: Allocation, launch: Launch): void => {
      addresses[slotOf(WORKSPACE.buffer)] = addressOf(copy);
      launch(addresses, numbers, allocations);
    };
    const weights = allocations[allocation];
    const isSteady = packedWeights.isSteady(weights);
    if (isSteady && !packed) {
      const product = prepare();
      packed = product && { ...product, key: `${byteOffset} ${product.key}` };
    }
    const ready = isSteady && packed;
    const copy = ready && packedWeights.copyOf(weights, ready, (blank) => launchOn(blank, ready.fill));
    if (copy) launchOn(copy, ready.multiply);
    else plain(addresses, numbers, allocations);
  };
}
