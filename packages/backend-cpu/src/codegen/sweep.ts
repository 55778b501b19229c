import type { FunctionBuilder } from "../wasm/function.ts";
import { type Int, type IntLike, i32, int } from "../wasm/int.ts";
import { i32x4, LANE_NUMBERS, LANES, VECTOR_BYTES, type Vec, v128 } from "../wasm/simd.ts";

const EACH_LANE = [0, 1, 2, 3];

/**
 * One vector's worth of a sweep. `base` is always the address of coordinate 0, and a `stride`, in elements, is left
 * out where it is 1. A packet at the end of a sweep may have unused lanes: they hold anything, and are never stored.
 */
export class Packet {
  /** Which of the unrolled copies of the loop body this is. */
  readonly copy: number;
  /** The lanes in use, unless all are. */
  readonly mask?: Vec;
  readonly #fn: FunctionBuilder;
  readonly #position: Int;
  readonly #count?: Int;

  /** `position` is four times the coordinate of copy 0; `count` is how many points are left, if that may be under 4. */
  constructor(fn: FunctionBuilder, position: Int, copy: number, count?: Int) {
    this.#fn = fn;
    this.#position = position;
    this.copy = copy;
    this.#count = count;
    this.mask = count && fn.let(i32x4.lt(LANE_NUMBERS, i32x4.splat(count)));
  }

  get coordinate(): Int {
    return this.#position.shr(2).add(this.copy * LANES);
  }

  /** May read up to three elements past the end, for which the heap leaves room. */
  load(base: Int, stride?: Int): Vec {
    if (!stride) return v128.load(base.add(this.#position), this.copy * VECTOR_BYTES);
    const first = this.#firstAddress(base, stride);
    const count = this.#count;
    const inUse = (lane: number): Int => (count ? count.gt(lane).select(4 * lane, 0) : int(4 * lane));
    return v128.gather(EACH_LANE.map((lane) => (lane === 0 ? first : first.add(stride.mul(inUse(lane))))));
  }

  /** Brings the packet's cache line in, once for the four copies that share it. */
  prefetch(base: Int): void {
    if (this.copy === 0 && !this.#count) this.#fn.do(i32.touch(base.add(this.#position)));
  }

  /** Loads from a byte address in each lane. */
  gather(addresses: Vec): Vec {
    const all = this.#fn.let(addresses);
    const safe = this.mask ? this.#fn.let(v128.bitselect(all, v128.shuffle(all, all, [0, 0, 0, 0]), this.mask)) : all;
    return v128.gather(EACH_LANE.map((lane) => i32x4.lane(safe, lane)));
  }

  store(base: Int, value: Vec, stride?: Int): void {
    const count = this.#count;
    const lanes = this.#fn.let(value);
    if (stride) this.#storeLanes(base, lanes, stride);
    else if (!count) this.storePadded(base, lanes);
    else {
      this.#fn.if(
        count.ge(LANES),
        () => this.storePadded(base, lanes),
        () => this.#storeLanes(base, lanes, int(1)),
      );
    }
  }

  /** Stores unused lanes too, in scratch that has room for them. */
  storePadded(base: Int, value: Vec): void {
    this.#fn.do(v128.store(base.add(this.#position), value, this.copy * VECTOR_BYTES));
  }

  #storeLanes(base: Int, value: Vec, stride: Int): void {
    const first = this.#firstAddress(base, stride);
    this.#fn.block((exitIf) => {
      for (const lane of EACH_LANE) {
        if (this.#count && lane > 0) exitIf(this.#count.le(lane));
        this.#fn.do(v128.storeLane(first.add(stride.mul(4 * lane)), value, lane));
      }
    });
  }

  #firstAddress(base: Int, stride: Int): Int {
    return this.#fn.let(base.add(this.#position.add(this.copy * VECTOR_BYTES).mul(stride)));
  }
}

/** Coordinates from `start` up to, and not including, `end`. */
export interface Range {
  readonly start: IntLike;
  readonly end: IntLike;
}

/** Walks a range four points at a time: `unroll` packets to an iteration, then what is left in masked packets. */
export function sweepUnrolled(
  fn: FunctionBuilder,
  range: Range,
  unroll: number,
  body: (packets: Packet[]) => void,
): void {
  const position = fn.variable(int(range.start).shl(2));
  const end = fn.let(int(range.end).shl(2));
  const unrolledEnd = fn.let(end.sub(end.sub(position).rem(unroll * VECTOR_BYTES)));
  fn.while(position.lt(unrolledEnd), () => {
    body(Array.from({ length: unroll }, (_, copy) => new Packet(fn, position, copy)));
    position.set(position.add(unroll * VECTOR_BYTES));
  });
  fn.while(position.lt(end), () => {
    body([new Packet(fn, position, 0, fn.let(end.sub(position).shr(2)))]);
    position.set(position.add(VECTOR_BYTES));
  });
}

/** A sweep whose packets come one after another. */
export function sweep(fn: FunctionBuilder, range: Range, unroll: number, body: (packet: Packet) => void): void {
  sweepUnrolled(fn, range, unroll, (packets) => {
    for (const packet of packets) body(packet);
  });
}
