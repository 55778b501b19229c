import { identityOf } from "@kindling/graph";
import { type Range, type Step, sweep } from "../../codegen/sweep.ts";
import { constantVector } from "../../codegen/vector-ops.ts";
import { type Int, int } from "../../wasm/int.ts";
import { f32x4, f64x2, halves, joinHalves, ZERO } from "../../wasm/simd.ts";
import { isFloatSum, type Nest, type Pass } from "./nest.ts";

/** A float sum moves into double precision after this many terms. */
export const COLUMN_BLOCK = 128;
/** Rows of scratch that saved values leave to the accumulators. */
const RESERVED_ROWS = 64;

/**
 * A tile of rows side by side, one to a lane: maps, pooling, and sums over the outer axes of channels-last data.
 * The sweep is the innermost loop, so memory is read in order, and the accumulators are rows of scratch.
 */
export function runRowsAcrossLanes(
  nest: Nest,
  reducedSizes: readonly Int[],
  tile: Range,
  depth: number,
  long: boolean,
): void {
  for (const [stage, pass] of nest.passes.entries()) {
    if (long || stage > 0) saveInvariants(nest, tile, depth, stage);
    runPass(nest, pass, reducedSizes, tile, long);
    nest.values.finishPass();
  }
  if (nest.ending.roots.length > 0) nest.run(nest.ending, tile);
}

/** Computes once, into scratch, what varies along the lanes but not in the loops from `depth` inward. */
export function saveInvariants(nest: Nest, tile: Range, depth: number, stage: number): void {
  const { flow, values } = nest;
  const { perPoint } = flow.stages;
  const usedInside = new Set(flow.instructions.flatMap(({ args }, i) => (flow.depth[i] > depth ? args : [])));
  const isInvariant = (i: number): boolean => flow.depth[i] <= depth && flow.stages.stage[i] <= stage && !perPoint[i];
  const roots = flow
    .where((_, i) => usedInside.has(i) && isInvariant(i) && flow.cost([i], values.isSaved) > 1)
    .slice(0, Math.max(0, nest.freeRows - RESERVED_ROWS));
  if (roots.length === 0) return;

  const rows = roots.map(() => nest.takeRow(tile.start));
  sweep(nest.kernel.fn, tile, 1, (step) => {
    const get = values.evaluate(step, roots);
    for (const [i, root] of roots.entries()) step.storePadded(rows[i], get(root));
  });
  for (const [i, root] of roots.entries()) values.supplyInScratch(root, rows[i]);
}

function runPass(nest: Nest, pass: Pass, reducedSizes: readonly Int[], tile: Range, long: boolean): void {
  const { fn } = nest.kernel;
  const accumulators = pass.reductions.map((reduction) => ({ reduction, row: nest.takeRow(tile.start) }));
  const longSums = accumulators
    .filter(({ reduction }) => long && isFloatSum(reduction))
    .map(({ row }) => new LongSum(row, [nest.takeRow(tile.start), nest.takeRow(tile.start)]));
  const forEachLongSum = (action: (sum: LongSum, step: Step) => void): void => {
    if (longSums.length === 0) return;
    sweep(fn, tile, 1, (step) => {
      for (const sum of longSums) action(sum, step);
    });
  };

  for (const { reduction, row } of accumulators) {
    const identity = fn.let(constantVector(identityOf(reduction.reducer, reduction.type), reduction.type));
    sweep(fn, tile, 4, (step) => step.storePadded(row, identity));
  }
  forEachLongSum((sum, step) => sum.start(step));

  const terms = fn.variable(int(0));
  nest.forEachReduced(reducedSizes, () => {
    nest.run(pass, tile, (step, get) => {
      for (const { reduction, row } of accumulators)
        step.storePadded(row, nest.accumulate(reduction, step.load(row), get));
    });
    if (longSums.length === 0) return;
    terms.set(terms.add(1));
    fn.if(terms.rem(COLUMN_BLOCK).eq(0), () => forEachLongSum((sum, step) => sum.endBlock(step)));
  });
  forEachLongSum((sum, step) => sum.finish(step));
  for (const { reduction, row } of accumulators) nest.values.supplyInScratch(reduction.position, row);
}

/** A row of float sums whose finished blocks are kept as doubles, the low and high lanes in a row each. */
class LongSum {
  readonly #block: Int;
  readonly #totals: readonly Int[];

  constructor(block: Int, totals: readonly Int[]) {
    this.#block = block;
    this.#totals = totals;
  }

  start(step: Step): void {
    for (const total of this.#totals) step.storePadded(total, ZERO);
  }

  endBlock(step: Step): void {
    for (const [i, half] of halves(step.load(this.#block)).entries()) {
      step.storePadded(this.#totals[i], f64x2.add(step.load(this.#totals[i]), f64x2.fromF32(half)));
    }
    step.storePadded(this.#block, ZERO);
  }

  /** Leaves the result where the block was. */
  finish(step: Step): void {
    this.endBlock(step);
    step.storePadded(this.#block, joinHalves(this.#totals.map((total) => f32x4.fromF64(step.load(total)))));
  }
}
