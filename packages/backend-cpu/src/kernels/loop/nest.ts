import { identityOf, type Reducer, type ScalarType } from "@kindling/graph";
import type { Int, IntLike } from "../../builder/int.ts";
import type { Vec } from "../../builder/vector.ts";
import type { BodyAnalysis } from "../../codegen/body-analysis.ts";
import { Evaluator, type Lookup, type Results } from "../../codegen/evaluator.ts";
import type { KernelBuilder } from "../../codegen/kernel-builder.ts";
import { CACHE_LINE, SCRATCH } from "../../codegen/memory-map.ts";
import type { Range } from "../../codegen/sweep.ts";
import { multiplyAdd } from "../../codegen/target.ts";
import { combine, constantVector } from "../../codegen/vector-ops.ts";
import type { LoopPartition } from "./partition.ts";

export interface Reduction {
  readonly position: number;
  readonly reducer: Reducer;
  readonly type: ScalarType;
  /** The values that go into it: one, or the two factors of a sum of products. */
  readonly terms: readonly number[];
}

/** What happens at each point in one pass over a row. */
export interface Pass extends Results {
  readonly reductions: readonly Reduction[];
}

/** What the two ways to run a loop kernel share: its passes and its rows of scratch. */
export class Nest {
  readonly kernel: KernelBuilder<LoopPartition>;
  readonly analysis: BodyAnalysis;
  readonly values: Evaluator<LoopPartition>;
  readonly passes: readonly Pass[];
  /** What is left for each row once all passes are over; for a map, everything. */
  readonly ending: Pass;
  readonly #rowBytes: number;
  #scratchUsed = 0;

  /** A row of scratch holds `rowLength` elements. */
  constructor(kernel: KernelBuilder<LoopPartition>, analysis: BodyAnalysis, rowLength: number) {
    this.kernel = kernel;
    this.analysis = analysis;
    this.values = new Evaluator(kernel, analysis);
    this.passes = Array.from({ length: analysis.stages.passes }, (_, pass) => passOf(analysis, pass));
    this.ending = passOf(analysis, undefined);
    // The extra line keeps rows out of each other's cache sets.
    this.#rowBytes = 4 * rowLength + CACHE_LINE;
  }

  get freeRows(): number {
    return Math.floor((SCRATCH.bytes - this.#scratchUsed) / this.#rowBytes);
  }

  /** A row of scratch for the coordinates from `start` on. Returns the address of coordinate 0. */
  takeRow(start: IntLike): Int {
    if (this.freeRows < 1) throw new RangeError("a kernel has more reductions than the CPU backend has scratch for");
    const row = this.kernel.scratch.add(this.#scratchUsed);
    this.#scratchUsed += this.#rowBytes;
    return this.kernel.fn.let(typeof start === "number" ? row.sub(4 * start) : row.sub(start.shl(2)));
  }

  /** Loops over the next reduced axes. */
  forEachReduced([range, ...inner]: readonly Range[], body: () => void): void {
    if (!range) body();
    else {
      this.kernel.fn.for(range.start, range.end, 1, (coordinate) =>
        this.values.within(coordinate, () => this.forEachReduced(inner, body)),
      );
    }
  }

  accumulate({ reducer, type, terms }: Reduction, accumulator: Vec, get: Lookup): Vec {
    const [a, b] = terms.map(get);
    return b ? multiplyAdd(this.kernel.target, a, b, accumulator) : combine(reducer, type, accumulator, a);
  }
}

export function identityVector({ reducer, type }: Reduction): Vec {
  return constantVector(identityOf(reducer, type), type);
}

/** Float sums are the reductions whose error grows with their length. */
export function isFloatSum({ reducer, type }: Reduction): boolean {
  return reducer === "sum" && type === "f32";
}

function passOf(analysis: BodyAnalysis, pass: number | undefined): Pass {
  const { instructions, results, stages } = analysis;
  const passFor = (perPoint: boolean, position: number): number | undefined =>
    perPoint ? stages.stage[position] : undefined;
  const reductions = instructions.flatMap((instruction, position) => {
    if (instruction.op !== "reduce" || stages.stage[position] - 1 !== pass) return [];
    const { reducer, type, args } = instruction;
    const term = instructions[args[0]];
    const isDotProduct = reducer === "sum" && type === "f32" && term.op === "mul";
    return [{ position, reducer, type, terms: isDotProduct ? term.args : args }];
  });
  const stores = results.flatMap((result, ref) => (passFor(stages.storesPerPoint[ref], result) === pass ? [ref] : []));
  const guards = analysis.where(({ op }, i) => op === "guard" && passFor(stages.perPoint[i], i) === pass);
  const roots = [...reductions.flatMap(({ terms }) => terms), ...stores.map((ref) => results[ref]), ...guards];
  return { reductions, stores, roots };
}
