import type { Int, IntLike } from "../../builder/int.ts";
import { f32v, type Vec, vec } from "../../builder/vector.ts";
import type { KernelBuilder, Work } from "../../codegen/kernel-builder.ts";
import { type Range, sweep, sweepUnrolled } from "../../codegen/sweep.ts";
import { multiplyAdd } from "../../codegen/target.ts";

/** Enough sums at a time to hide how long each addition takes. */
const UNROLL = 4;

export type Builder = Pick<KernelBuilder<Work>, "fn" | "target" | "scratch">;

/** `count` numbers, `step` bytes apart. */
export interface Factors {
  readonly start: Int;
  readonly step: IntLike;
  readonly count: Int;
}

/** The code that works on the rows of a dense, row-major matrix. */
export class Rows {
  readonly count: Int;
  readonly columns: Int;
  /** In bytes, from one row to the next. */
  readonly pitch: Int;
  readonly #kernel: Builder;
  readonly #start: Int;

  constructor(kernel: Builder, start: Int, count: Int, columns: Int) {
    this.#kernel = kernel;
    this.#start = kernel.fn.let(start);
    this.count = count;
    this.columns = columns;
    this.pitch = kernel.fn.let(columns.shl(2));
  }

  at(row: IntLike, column: IntLike = 0): Int {
    return this.#kernel.fn.let(this.#start.add(this.columns.mul(row).add(column).shl(2)));
  }

  /** An element, in every lane. */
  value(row: Int, column: Int): Vec {
    return this.#kernel.fn.let(vec.loadSplat(this.at(row, column)));
  }

  /** The matrix of `count` of its rows. */
  from(first: Int, count: Int): Rows {
    return new Rows(this.#kernel, this.at(first), count, this.columns);
  }

  /** The elements of a column that are above the diagonal. */
  above(column: Int): Factors {
    return { start: this.at(0, column), step: this.pitch, count: column };
  }

  /** Fills the top left corner. */
  copy(source: Rows): void {
    const { fn } = this.#kernel;
    fn.for(0, source.count, 1, (row) => {
      const [from, to] = [source.at(row), this.at(row)];
      sweep(fn, { start: 0, end: source.columns }, UNROLL, (packet) => packet.store(to, packet.load(from)));
    });
  }

  /** Takes the rows from `first` on off a row, each times a factor. Nearly all of an elimination's time is here. */
  subtract(row: Int, columns: Range, first: IntLike, { start, step, count }: Factors): void {
    const { fn, target } = this.#kernel;
    const [own, others] = [this.at(row), this.at(first)];
    sweepUnrolled(fn, columns, UNROLL, (packets) => {
      const rests = packets.map((packet) => fn.variable(packet.load(own)));
      const [other, place, left] = [others, start, count].map((initial) => fn.variable(initial));
      fn.while(left.ne(0), () => {
        const factor = fn.let(f32v.neg(vec.loadSplat(place)));
        for (const [i, rest] of rests.entries()) rest.set(multiplyAdd(target, factor, packets[i].load(other), rest));
        other.set(other.add(this.pitch));
        place.set(place.add(step));
        left.set(left.sub(1));
      });
      for (const [i, rest] of rests.entries()) packets[i].store(own, rest);
    });
  }

  divide(row: Int, columns: Range, divisor: Vec): void {
    const { fn } = this.#kernel;
    const [own, by] = [this.at(row), fn.let(divisor)];
    sweep(fn, columns, 1, (packet) => packet.store(own, f32v.div(packet.load(own), by)));
  }
}
