import type { Effect, NarrowBits } from "../builder/expression.ts";
import type { FunctionBuilder } from "../builder/function.ts";
import { type Address, type Int, type IntLike, i32, int, SPARE_VECTOR } from "../builder/int.ts";
import { i32v, LANE_NUMBERS, MIN_LANES, type Vec, vec } from "../builder/vector.ts";
import { CACHE_LINE } from "./memory-map.ts";

const EACH_LANE = [0, 1, 2, 3];

/** A vector of adjacent elements that are `width` bytes each. */
export function loadElements(address: Address, width: number, offset = 0): Vec {
  return width === 4 ? vec.load(address, offset) : vec.loadNarrow((8 * width) as NarrowBits, address, offset);
}

/** Elements that were loaded as whole words, without their neighbours. */
export function lowBits(words: Vec, width: number): Vec {
  return width === 4 ? words : i32v.ushr(i32v.shl(words, 32 - 8 * width), 32 - 8 * width);
}

/** Stores one lane. */
export function storeElement(address: Int, value: Vec, lane: number, width: number): Effect {
  return width === 4 ? vec.storeLane(address, value, lane) : storeBits(address, i32v.lane(value, lane), width);
}

function storeBits(address: Int, bits: Int, width: number): Effect {
  return width === 4 ? i32.store(address, bits) : i32.storeNarrow((8 * width) as NarrowBits, address, bits);
}

/**
 * One vector's worth of a sweep. `base` is always the address of coordinate 0, and a `stride`, in elements, is left
 * out where it is 1. An element is `width` bytes.
 * A packet at the end of a sweep may have unused lanes: they hold anything, and are never stored.
 * WebAssembly moves strided lanes one by one, and machine code through a spare vector in memory.
 */
export class Packet {
  /** Which of the unrolled copies of the loop body this is. */
  readonly copy: number;
  /** The lanes in use, unless all are. */
  readonly mask?: Vec;
  readonly #fn: FunctionBuilder;
  readonly #position: Int;
  /** In bytes, from copy 0. */
  readonly #offset: number;
  readonly #count?: Int;

  /** `position` is four times the coordinate of copy 0; `count` is how many points are left, if they may not fill it. */
  constructor(fn: FunctionBuilder, position: Int, copy: number, count?: Int) {
    this.#fn = fn;
    this.#position = position;
    this.copy = copy;
    this.#offset = 4 * fn.lanes * copy;
    this.#count = count;
    this.mask = count && fn.let(i32v.lt(LANE_NUMBERS, i32v.splat(count)));
  }

  get coordinate(): Int {
    return this.#position.shr(2).add(this.#offset / 4);
  }

  /** May read up to a vector past the end, for which the heap leaves room. */
  load(base: Int, stride?: Int, width = 4): Vec {
    if (!stride) return loadElements(base.add(this.#bytes(width)), width, (this.#offset * width) / 4);
    if (this.#fn.lanes > MIN_LANES) {
      this.#forEachLane(base, stride, width, (address, lane) =>
        this.#fn.do(i32.store(SPARE_VECTOR.add(lane), i32.load(address))),
      );
      return lowBits(vec.load(SPARE_VECTOR), width);
    }
    const first = this.#firstAddress(base, stride, width);
    const count = this.#count;
    const inUse = (lane: number): Int => (count ? count.gt(lane).select(width * lane, 0) : int(width * lane));
    const addresses = EACH_LANE.map((lane) => (lane === 0 ? first : first.add(stride.mul(inUse(lane)))));
    return lowBits(vec.gather(addresses), width);
  }

  /** Brings the packet's cache line in, once for the copies that share it. */
  prefetch(base: Int): void {
    if (this.#offset % CACHE_LINE === 0 && !this.#count)
      this.#fn.do(i32.prefetch(base.add(this.#position), this.#offset));
  }

  /** Loads from a byte address in each lane, in WebAssembly. */
  gather(addresses: Vec): Vec {
    const all = this.#fn.let(addresses);
    const safe = this.mask
      ? this.#fn.let(
          vec.select(
            all,
            vec.shuffle(all, all, () => 0),
            this.mask,
          ),
        )
      : all;
    return vec.gather(EACH_LANE.map((lane) => i32v.lane(safe, lane)));
  }

  store(base: Int, value: Vec, stride?: Int, width = 4): void {
    const fn = this.#fn;
    const { mask } = this;
    const lanes = fn.let(value);
    if (stride) this.#storeLanes(base, lanes, stride, width);
    else if (!mask || !this.#count) this.storePadded(base, lanes, width);
    else {
      fn.if(
        this.#count.ge(fn.lanes),
        () => this.storePadded(base, lanes, width),
        () =>
          fn.lanes > MIN_LANES && width === 4
            ? fn.do(vec.storeMasked(base.add(this.#position), lanes, mask))
            : this.#storeLanes(base, lanes, int(1), width),
      );
    }
  }

  /** Stores unused lanes too, in scratch that has room for them. */
  storePadded(base: Int, value: Vec, width = 4): void {
    const [address, offset] = [base.add(this.#bytes(width)), (this.#offset * width) / 4];
    const bits = (8 * width) as NarrowBits;
    this.#fn.do(width === 4 ? vec.store(address, value, offset) : vec.storeNarrow(bits, address, value, offset));
  }

  #storeLanes(base: Int, value: Vec, stride: Int, width: number): void {
    const fn = this.#fn;
    if (fn.lanes > MIN_LANES) {
      fn.do(vec.store(SPARE_VECTOR, value));
      this.#forEachLane(base, stride, width, (address, lane) =>
        fn.do(storeBits(address, i32.load(SPARE_VECTOR.add(lane)), width)),
      );
      return;
    }
    const first = this.#firstAddress(base, stride, width);
    fn.block((exitIf) => {
      for (const lane of EACH_LANE) {
        if (this.#count && lane > 0) exitIf(this.#count.le(lane));
        fn.do(storeElement(first.add(stride.mul(width * lane)), value, lane, width));
      }
    });
  }

  /** Gives each lane in use its address in memory, and its offset in the vector. */
  #forEachLane(base: Int, stride: Int, width: number, move: (address: Int, offset: Int) => void): void {
    const fn = this.#fn;
    const address = fn.variable(this.#firstAddress(base, stride, width));
    const step = fn.let(stride.mul(width));
    fn.for(0, this.#count?.min(fn.lanes).shl(2) ?? 4 * fn.lanes, 4, (offset) => {
      move(address, offset);
      address.set(address.add(step));
    });
  }

  #firstAddress(base: Int, stride: Int, width: number): Int {
    return this.#fn.let(
      base.add(
        this.#bytes(width)
          .add((this.#offset * width) / 4)
          .mul(stride),
      ),
    );
  }

  /** From coordinate 0 to copy 0. */
  #bytes(width: number): Int {
    return width === 4 ? this.#position : this.#position.shr(Math.log2(4 / width));
  }
}

/** Coordinates from `start` up to, and not including, `end`. */
export interface Range {
  readonly start: IntLike;
  readonly end: IntLike;
}

/** In place of a count to unroll: every packet is masked, so that the body is written only once. */
export const ALL_MASKED = 0;

/** Walks a range a vector at a time: `unroll` packets, a power of 2, to an iteration, then what is left in masked packets. */
export function sweepUnrolled(
  fn: FunctionBuilder,
  range: Range,
  unroll: number,
  body: (packets: Packet[]) => void,
): void {
  const vectorBytes = 4 * fn.lanes;
  const position = fn.variable(int(range.start).shl(2));
  const end = fn.let(int(range.end).shl(2));
  if (unroll !== ALL_MASKED) {
    const unrolledEnd = fn.let(end.sub(end.sub(position).and(unroll * vectorBytes - 1)));
    fn.while(position.lt(unrolledEnd), () => {
      body(Array.from({ length: unroll }, (_, copy) => new Packet(fn, position, copy)));
      position.set(position.add(unroll * vectorBytes));
    });
  }
  fn.while(position.lt(end), () => {
    body([new Packet(fn, position, 0, fn.let(end.sub(position).shr(2)))]);
    position.set(position.add(vectorBytes));
  });
}

/** A sweep whose packets come one after another. */
export function sweep(fn: FunctionBuilder, range: Range, unroll: number, body: (packet: Packet) => void): void {
  sweepUnrolled(fn, range, unroll, (packets) => {
    for (const packet of packets) body(packet);
  });
}
