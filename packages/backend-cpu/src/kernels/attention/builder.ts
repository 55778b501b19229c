import {
  type AttentionLoads,
  type AttentionStores,
  expOfNonPositive,
  type Matrices,
  programOf,
  ScalarFunction,
} from "@kindling/graph";
import type { Int } from "../../builder/int.ts";
import { f32v, type Vec, vec, ZERO } from "../../builder/vector.ts";
import { coordinatesOf, offsetBy, spanOf } from "../../codegen/iteration.ts";
import { KernelBuilder } from "../../codegen/kernel-builder.ts";
import { LaneProgram } from "../../codegen/lane-program.ts";
import type { Target } from "../../codegen/target.ts";
import { bitsOf } from "../../codegen/vector-ops.ts";
import type { AttentionPartition } from "./partition.ts";

export type Span = ReturnType<typeof spanOf>;

/** One matrix of the batch. Its steps are in bytes. */
export interface Matrix {
  readonly address: Int;
  readonly rowStep: Int;
  readonly columnStep: Int;
  readonly columns: Int;
}

export interface Unit {
  /** Its place in the whole batch. */
  readonly index: Int;
  readonly loads: AttentionLoads<Matrix>;
  readonly stores: AttentionStores<Matrix>;
  readonly queries: Span;
  readonly keys: Span;
}

/** What the attention kernels share: their units, and the arithmetic of a softmax. */
export class AttentionBuilder extends KernelBuilder<AttentionPartition> {
  /** Any partition of the class. Code may depend only on what the kernel's key says of it. */
  readonly form: AttentionPartition;
  readonly scale: Vec = this.splat(({ scale }) => ({ number: scale }));
  readonly #exp = new LaneProgram(this, programOf(new ScalarFunction(["f32"], expOfNonPositive)));

  constructor(target: Target, form: AttentionPartition) {
    super(target);
    this.form = form;
  }

  float(value: number): Vec {
    return this.splat(() => bitsOf(value, "f32"));
  }

  /** `exp(logit - max)`. */
  weight(logit: Vec, max: Vec): Vec {
    return this.#exp.given([this.fn.let(f32v.sub(logit, max))]).result;
  }

  /** `1 / total`, or 0 for a query that saw no key. */
  inverse(total: Vec): Vec {
    return this.fn.let(vec.and(f32v.div(this.float(1), total), f32v.ne(total, ZERO)));
  }

  /** The diagonals between which a query sees keys. */
  band(): Int[] | undefined {
    return this.form.band?.map((_, i) => this.int(({ band }) => ({ number: band?.[i] as number })));
  }

  /** Runs `body` on those of `keys` that the band lets any of `queries` see, if there are any. */
  withinBand(queries: Span, keys: Span, body: (keys: Span) => void): void {
    const { fn } = this;
    const [lowest, highest] = this.band() ?? [];
    if (!lowest) return void body(keys);
    const [from, to] = [fn.let(queries.start.add(lowest)), fn.let(queries.end.add(highest))];
    const start = fn.let(from.ltSigned(keys.start).select(keys.start, from));
    const end = fn.let(to.ltSigned(keys.end).select(to, keys.end));
    fn.if(start.ltSigned(end), () => body({ start, end, count: fn.let(end.sub(start)) }));
  }

  /** Cuts a span into runs of at most `length`. */
  forEachRun({ start: first, end }: Span, length: number, body: (run: Span) => void): void {
    const { fn } = this;
    fn.for(first, end, length, (start) => {
      const count = fn.let(end.sub(start).min(length));
      body({ start, count, end: fn.let(start.add(count)) });
    });
  }

  forEachUnit(body: (unit: Unit) => void): void {
    const { fn } = this;
    const sizes = this.form.batch.map((_, axis) => this.int(({ batch }) => batch[axis]));
    const counts = (["queries", "keys"] as const).map((name) =>
      this.int((partition) => Math.ceil(partition[name].total / partition[name].span)),
    );
    const units = this.#span("units", this.task);
    fn.for(units.start, units.end, 1, (unit) => {
      const [index, queries, keys] = coordinatesOf(fn, unit, [units.end, ...counts]);
      const batch = coordinatesOf(fn, index, sizes);
      const located = <List extends "loads" | "stores">(list: List): Unit[List] => {
        const all = (partition: AttentionPartition): Matrices[] => Object.values(partition[list]);
        const names = Object.keys(this.form[list]);
        const entries = names.map((name, i) => [name, this.#matrix((partition) => all(partition)[i], batch)]);
        return Object.fromEntries(entries);
      };
      const spans = { queries: this.#span("queries", queries), keys: this.#span("keys", keys) };
      body({ index, loads: located("loads"), stores: located("stores"), ...spans });
    });
  }

  #matrix(read: (partition: AttentionPartition) => Matrices, batch: readonly Int[]): Matrix {
    const step = (axis: number): Int => this.int((partition) => 4 * read(partition).strides[axis]);
    const rank = batch.length;
    const first = this.address(read);
    return {
      address: this.fn.let(offsetBy(first, batch, [...batch.keys()].map(step))),
      rowStep: step(rank),
      columnStep: step(rank + 1),
      columns: this.int((partition) => read(partition).sizes[rank + 1]),
    };
  }

  #span(name: "units" | "queries" | "keys", index: Int): Span {
    const [span, total] = (["span", "total"] as const).map((field) => this.int((partition) => partition[name][field]));
    return spanOf(this.fn, index, span, total);
  }
}

export function rowAt({ address, rowStep }: Matrix, row: Int | number): Int {
  return address.add(rowStep.mul(row));
}
