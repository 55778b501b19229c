import { type Int, int } from "../../builder/int.ts";
import { f32v, f64v, halves, joinHalves, type Vec, ZERO } from "../../builder/vector.ts";
import { ALL_MASKED, type Packet, type Range, sweep, sweepUnrolled } from "../../codegen/sweep.ts";
import { combine } from "../../codegen/vector-ops.ts";
import { identityVector, isFloatSum, type Nest, type Pass, type Reduction } from "./nest.ts";

/** A row up to this long, such as a pooling window, is reduced in registers from start to end. */
export const MAX_WINDOW = 49;
/** A longer one goes this many points at a time, so that memory is still read nearly in order. */
const CHUNK = 8;
/** A float sum moves into double precision after this many chunks. */
const CHUNKS_PER_BLOCK = 32;
/** Rows of scratch that saved values leave to the accumulators. */
const RESERVED_ROWS = 64;

/**
 * A tile of rows side by side, one to a lane: maps, pooling, and sums over the outer axes of channels-last data.
 * Each reduction ends up in a row of scratch. `depth` is the number of outer axes.
 */
export function runRowsAcrossLanes(nest: Nest, row: readonly Range[], tile: Range, depth: number, long: boolean): void {
  const { values } = nest;
  for (const [stage, pass] of nest.passes.entries()) {
    if (long || stage > 0) saveInvariants(nest, tile, depth, stage);
    const totals = pass.reductions.map((reduction) => new Totals(nest, reduction, tile, long));
    if (long) reduceInChunks(nest, pass, row, tile, totals);
    else reduceWindow(nest, pass, row, tile, (packet, i, result) => packet.storePadded(totals[i].row, result));
    for (const [i, { position }] of pass.reductions.entries()) values.supplyInScratch(position, totals[i].row);
    values.finishPass();
  }
  if (nest.ending.roots.length > 0) values.sweep(tile, nest.ending);
}

/** Computes once, into scratch, what varies along the lanes but not in the loops from `depth` inward. */
export function saveInvariants(nest: Nest, tile: Range, depth: number, stage: number): void {
  const { analysis, values } = nest;
  const { perPoint } = analysis.stages;
  const usedInside = new Set(analysis.instructions.flatMap(({ args }, i) => (analysis.depth[i] > depth ? args : [])));
  const isInvariant = (i: number): boolean =>
    analysis.depth[i] <= depth && analysis.stages.stage[i] <= stage && !perPoint[i];
  const roots = analysis
    .where((_, i) => usedInside.has(i) && isInvariant(i) && analysis.cost([i], values.isSaved) > 1)
    .slice(0, Math.max(0, nest.freeRows - RESERVED_ROWS));
  if (roots.length === 0) return;

  const rows = roots.map(() => nest.takeRow(tile.start));
  values.sweep(tile, { roots, stores: [] }, (packet, get) => {
    for (const [i, root] of roots.entries()) packet.storePadded(rows[i], get(root));
  });
  for (const [i, root] of roots.entries()) values.supplyInScratch(root, rows[i]);
}

/** Runs a pass over a window of the reduced axes, a few vectors of lanes at a time, and hands on each result. */
function reduceWindow(
  nest: Nest,
  pass: Pass,
  window: readonly Range[],
  tile: Range,
  use: (packet: Packet, reduction: number, result: Vec) => void,
): void {
  const { fn, once } = nest.kernel;
  const identities = pass.reductions.map((reduction) => once(identityVector(reduction)));
  sweepUnrolled(fn, tile, nest.values.unrollFor(pass.roots, window.length > 0), (packets) => {
    const accumulators = packets.map(() => identities.map((identity) => fn.variable(identity)));
    nest.forEachReduced(window, () =>
      nest.values.run(packets, pass, (packet, get) => {
        for (const [i, sum] of accumulators[packet.copy].entries())
          sum.set(nest.accumulate(pass.reductions[i], sum, get));
      }),
    );
    for (const packet of packets) for (const [i, sum] of accumulators[packet.copy].entries()) use(packet, i, sum);
  });
}

function reduceInChunks(nest: Nest, pass: Pass, row: readonly Range[], tile: Range, totals: readonly Totals[]): void {
  const { fn } = nest.kernel;
  const forEachTotal = (method: "start" | "endBlock" | "finish"): void =>
    sweep(fn, tile, ALL_MASKED, (packet) => {
      for (const total of totals) total[method](packet);
    });
  const length = row[row.length - 1].end;
  const chunks = fn.variable(int(0));

  forEachTotal("start");
  nest.forEachReduced(row.slice(0, -1), () =>
    fn.for(0, length, CHUNK, (start) => {
      const chunk = { start, end: fn.let(start.add(CHUNK).min(length)) };
      reduceWindow(nest, pass, [chunk], tile, (packet, i, result) => totals[i].include(packet, result));
      chunks.set(chunks.add(1));
      fn.if(chunks.rem(CHUNKS_PER_BLOCK).eq(0), () => forEachTotal("endBlock"));
    }),
  );
  forEachTotal("finish");
}

/** A reduction's value for each lane of a tile. A long float sum keeps its finished blocks as doubles. */
class Totals {
  readonly row: Int;
  readonly #reduction: Reduction;
  /** Rows for the low and the high lanes of each vector, or none. */
  readonly #doubles: readonly Int[];

  constructor(nest: Nest, reduction: Reduction, { start }: Range, long: boolean) {
    this.row = nest.takeRow(start);
    this.#reduction = reduction;
    this.#doubles = long && isFloatSum(reduction) ? [nest.takeRow(start), nest.takeRow(start)] : [];
  }

  start(packet: Packet): void {
    for (const row of [this.row, ...this.#doubles]) packet.storePadded(row, identityVector(this.#reduction));
  }

  include(packet: Packet, value: Vec): void {
    packet.storePadded(this.row, combine(this.#reduction.reducer, this.#reduction.type, packet.load(this.row), value));
  }

  endBlock(packet: Packet): void {
    if (this.#doubles.length === 0) return;
    for (const [i, half] of halves(packet.load(this.row)).entries()) {
      packet.storePadded(this.#doubles[i], f64v.add(packet.load(this.#doubles[i]), f64v.fromF32(half)));
    }
    packet.storePadded(this.row, ZERO);
  }

  finish(packet: Packet): void {
    if (this.#doubles.length === 0) return;
    this.endBlock(packet);
    packet.storePadded(this.row, joinHalves(this.#doubles.map((row) => f32v.fromF64(packet.load(row)))));
  }
}
