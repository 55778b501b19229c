import type { FunctionBuilder, Variable } from "../../builder/function.ts";
import { type Int, int, MEMORY_SIZE } from "../../builder/int.ts";
import { f32v, f64v, halves, upper, type Vec, vec, ZERO } from "../../builder/vector.ts";
import type { Range } from "../../codegen/sweep.ts";
import { blend } from "../../codegen/target.ts";
import { combine } from "../../codegen/vector-ops.ts";
import { identityVector, isFloatSum, type Nest, type Pass, type Reduction } from "./nest.ts";

/** A float sum moves into double precision after this many elements. */
export const ROW_BLOCK = 1024;
/** The longest row whose values can be saved from one pass to the next. */
export const MAX_SAVED_ROW = 16_384;
/** A value that takes more instructions than this is saved, not computed again. */
const WORTH_SAVING = 6;
/** A pass that takes more instructions than this has time to fetch memory for the others. */
const WORTH_PREFETCHING = 12;

export interface RowOptions {
  /** Whether a row is longer than `ROW_BLOCK`. */
  readonly long: boolean;
  /** Whether a row is one axis of at most `MAX_SAVED_ROW`. */
  readonly fitsScratch: boolean;
}

/** One row whose last reduced axis fills the lanes: sums, softmax, layer norm. Accumulators stay in registers. */
export function runRowAlongLanes(nest: Nest, row: readonly Range[], { long, fitsScratch }: RowOptions): void {
  const { values, passes } = nest;
  const { fn, target } = nest.kernel;
  const length = row[row.length - 1].end;

  const busiest = passes.find((pass, p) => p > 0 && nest.analysis.cost(pass.roots, values.isSaved) > WORTH_PREFETCHING);

  passes.forEach((pass, p) => {
    const toSave = fitsScratch ? worthSaving(nest, pass, passes.slice(p + 1)) : [];
    const rows = toSave.map(() => nest.takeRow(0));
    const copies = values.unrollFor(pass.roots) || 1;
    const accumulators = pass.reductions.map((reduction) => new Accumulator(fn, reduction, copies, long));
    const ahead = fitsScratch && pass === busiest ? rowsToPrefetch(nest, int(length)) : [];
    const run = (range: Range): void =>
      values.sweep(range, pass, (packet, get) => {
        for (const base of ahead) packet.prefetch(base);
        for (const { reduction, partial } of accumulators) {
          const sum = partial[packet.copy];
          const next = nest.accumulate(reduction, sum, get);
          sum.set(packet.mask ? blend(target, packet.mask, next, sum) : next);
        }
        for (const [i, position] of toSave.entries()) packet.storePadded(rows[i], get(position));
      });

    nest.forEachReduced(row.slice(0, -1), () => {
      if (!long || !pass.reductions.some(isFloatSum)) run({ start: 0, end: length });
      else {
        fn.for(0, length, ROW_BLOCK, (start) => {
          run({ start, end: start.add(ROW_BLOCK).min(length) });
          for (const accumulator of accumulators) accumulator.endBlock();
        });
      }
    });
    for (const [i, position] of toSave.entries()) values.supplyInScratch(position, rows[i]);
    for (const accumulator of accumulators) values.supply(accumulator.reduction.position, accumulator.result());
    values.finishPass();
  });
  for (const ref of nest.ending.stores) values.storeUniform(ref);
}

/** The rows that will be written, and whatever follows those that were read: most often, the next to be read. */
function rowsToPrefetch({ values, kernel: { fn } }: Nest, length: Int): Int[] {
  const bytes = length.shl(2);
  const next = values.contiguousRows("loads").map((row) => fn.let(row.add(bytes).min(MEMORY_SIZE.sub(bytes))));
  return [...values.contiguousRows("stores"), ...next];
}

/** The expensive values of this pass that later ones start from. */
function worthSaving(nest: Nest, pass: Pass, later: readonly Pass[]): number[] {
  const { analysis, values } = nest;
  const computed = new Set(analysis.needed(pass.roots, values.isSaved));
  const laterRoots = later.flatMap(({ roots }) => roots);
  return analysis
    .needed(laterRoots, (position) => computed.has(position) || values.isSaved(position))
    .filter((position) => computed.has(position) && analysis.cost([position], values.isSaved) > WORTH_SAVING)
    .slice(0, nest.freeRows);
}

/** A reduction in several vectors, so that consecutive packets do not wait for each other. */
class Accumulator {
  readonly reduction: Reduction;
  readonly partial: readonly Variable<Vec>[];
  readonly #fn: FunctionBuilder;
  /** Doubles that hold the finished blocks of a long float sum. */
  readonly #total?: Variable<Vec>;

  constructor(fn: FunctionBuilder, reduction: Reduction, copies: number, long: boolean) {
    const identity = identityVector(reduction);
    this.#fn = fn;
    this.reduction = reduction;
    this.partial = Array.from({ length: copies }, () => fn.variable(identity));
    this.#total = long && isFloatSum(reduction) ? fn.variable(ZERO) : undefined;
  }

  endBlock(): void {
    const total = this.#total;
    if (!total) return;
    for (const half of halves(this.#merge(this.partial))) total.set(f64v.add(total, f64v.fromF32(half)));
    for (const vector of this.partial) vector.set(ZERO);
  }

  /** The result, in every lane. */
  result(): Vec {
    const fn = this.#fn;
    let all: Vec = this.#total ?? this.#merge(this.partial);
    for (let count = fn.lanes / 2; count >= (this.#total ? 2 : 1); count /= 2) {
      all = this.#total ? fn.let(f64v.add(all, upper(all, count))) : this.#merge([all, upper(all, count)]);
    }
    const first = this.#total ? fn.let(f32v.fromF64(all)) : all;
    return vec.shuffle(first, first, () => 0);
  }

  #merge(vectors: readonly Vec[]): Vec {
    if (vectors.length === 1) return vectors[0];
    const middle = vectors.length >> 1;
    const [a, b] = [this.#merge(vectors.slice(0, middle)), this.#merge(vectors.slice(middle))];
    return this.#fn.let(combine(this.reduction.reducer, this.reduction.type, a, b));
  }
}
