import {
  type Access,
  type Affine,
  type Call,
  type ContractKernel,
  FORMATS,
  type LoopKernel,
  type PlanBuffer,
  withAccesses,
} from "@kindling/graph";
import { ceilDiv } from "../integers.ts";

/** A buffer, or the slabs of it that a kernel reaches if it fills several. */
export interface Window extends PlanBuffer {
  /** Counted from the allocation's first. */
  readonly firstSlab: number;
  readonly slabs: number;
}

type Nest = LoopKernel | ContractKernel;
type Span = readonly [first: number, last: number];

/**
 * A tensor that is larger than a binding fills several slabs, and a kernel can bind only a few. So a kernel on such
 * tensors runs in pieces, each through windows on the slabs that it reaches.
 */
export class Windows {
  /** The plan's buffers, and then those that `piecesOf` has added. */
  readonly all: Window[];
  readonly #hasLarge: boolean;
  readonly #slabBytes: number;
  readonly #maxBuffers: number;

  constructor(buffers: readonly PlanBuffer[], slabBytes: number, maxBuffers: number) {
    this.all = buffers.map(({ allocation, byteOffset, bytes }) => {
      return { allocation, byteOffset, bytes, firstSlab: 0, slabs: ceilDiv(bytes, slabBytes) };
    });
    this.#hasLarge = this.all.some(({ slabs }) => slabs > 1);
    this.#slabBytes = slabBytes;
    this.#maxBuffers = maxBuffers;
  }

  /** Calls whose buffers are places in `all`. */
  piecesOf(call: Call): Call[] {
    const { kernel } = call;
    if (!this.#hasLarge) return [call];
    const isLarge = (nest: Nest): boolean =>
      accessesOf(nest).some(({ buffer }) => this.all[call.buffers[buffer]].slabs > 1);
    if (kernel.kind === "loop" || kernel.kind === "contract") return isLarge(kernel) ? this.#cut(kernel, call) : [call];
    if (kernel.kind !== "group" || !kernel.members.some(isLarge)) return [call];
    const group = (members: LoopKernel[], like: Call): Call => ({ ...like, kernel: { kind: "group", members } });
    const large = kernel.members.filter(isLarge).flatMap((member) => this.#cut(member, call));
    const small = kernel.members.filter((member) => !isLarge(member));
    return [group(small, call), ...large.map((piece) => group([piece.kernel], piece))];
  }

  #cut<K extends Nest>(kernel: K, call: Call): Call<K>[] {
    const spans = new Map<number, Span>();
    let cut: [axis: number, at: number] | undefined;
    for (const access of accessesOf(kernel)) {
      const { slabs } = this.all[call.buffers[access.buffer]];
      const isKnown = slabs > 1 && hasKnownReach(kernel, access);
      const [first, last] = isKnown ? this.#spanOf(kernel, access) : [0, slabs - 1];
      const [before, after] = spans.get(access.buffer) ?? [first, last];
      spans.set(access.buffer, [Math.min(first, before), Math.max(last, after)]);
      if (isKnown && first < last) cut ??= this.#firstBoundary(kernel, access, first);
    }
    const bindings = [...spans.values()].reduce((sum, [first, last]) => sum + last - first + 1, 0);
    if (cut && bindings > this.#maxBuffers) {
      const [axis, at] = cut;
      return [slice(kernel, axis, 0, at), slice(kernel, axis, at, kernel.sizes[axis])].flatMap((each) =>
        this.#cut(each, call),
      );
    }
    const buffers: number[] = [];
    for (const [buffer, span] of spans) buffers[buffer] = this.#add(this.all[call.buffers[buffer]], span);
    return [{ kernel, buffers, numbers: call.numbers }];
  }

  #add(whole: Window, [firstSlab, last]: Span): number {
    const byteOffset = whole.byteOffset - firstSlab * this.#slabBytes;
    return this.all.push({ ...whole, byteOffset, firstSlab, slabs: last - firstSlab + 1 }) - 1;
  }

  #elementsInSlab({ format = "f32" }: Access): number {
    return (this.#slabBytes * 8) / FORMATS[format].bits;
  }

  #spanOf({ sizes }: Nest, access: Access): Span {
    const last = access.strides.reduce((sum, stride, axis) => sum + stride * (sizes[axis] - 1), access.offset);
    const each = this.#elementsInSlab(access);
    return [Math.floor(access.offset / each), Math.floor(last / each)];
  }

  /** Where to cut the axis along which an access takes its longest steps, unless that is summed over. */
  #firstBoundary({ sizes, reduced }: Nest, access: Access, slab: number): [number, number] | undefined {
    const strides = access.strides.map((stride, axis) => (sizes[axis] > 1 ? stride : 0));
    const axis = strides.indexOf(Math.max(...strides));
    const fitting = Math.floor(((slab + 1) * this.#elementsInSlab(access) - access.offset) / strides[axis]);
    return reduced[axis] ? undefined : [axis, Math.min(Math.max(fitting, 1), sizes[axis] - 1)];
  }
}

function accessesOf(kernel: Nest): Access[] {
  return [...(kernel.kind === "contract" ? [kernel.left, kernel.right] : []), ...kernel.loads, ...kernel.stores];
}

function hasKnownReach({ program, loads, stores, parts }: Nest, access: Access): boolean {
  const isGathered = program.instructions.some((each) => each.op === "gather" && loads[each.ref] === access);
  const isMoved = access.shift !== undefined || access.scales !== undefined || (parts && stores.includes(access));
  return !isGathered && !isMoved && access.strides.every((stride) => stride >= 0);
}

function slice<K extends Nest>(kernel: K, axis: number, start: number, end: number): K {
  const moved = <A extends object>(part: A): A => {
    const { offset, strides } = part as A & Partial<Affine>;
    return strides ? { ...part, offset: (offset as number) + start * strides[axis] } : part;
  };
  return { ...withAccesses(kernel, moved, moved), sizes: kernel.sizes.with(axis, end - start) };
}
