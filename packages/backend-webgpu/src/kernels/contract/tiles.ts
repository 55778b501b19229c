import { ceilDiv, roundUp } from "../../integers.ts";
import { THREADS } from "../../wgsl/shader.ts";
import { maxParts } from "../loop/parts.ts";
import type { MatrixShape, Target } from "../target.ts";
import type { Problem } from "./problem.ts";

/** The block of results that one workgroup computes, and how deep a slice of the operands it holds at a time. */
export interface Tile {
  readonly rows: number;
  readonly columns: number;
  readonly depth: number;
  readonly threads: number;
  /** The block is shared by a grid of threads, or of subgroups if `matrices` is set. */
  readonly gridRows: number;
  readonly gridColumns: number;
  readonly matrices?: MatrixShape;
  /** Elements added to each line of workgroup memory, to spread it over the banks. */
  readonly padding: number;
}

type Shape = readonly [rows: number, columns: number, gridRows: number, gridColumns: number];

const REGISTER_SHAPES: readonly Shape[] = [
  [128, 128, 16, 16],
  [128, 64, 16, 16],
  [64, 128, 16, 16],
  [64, 64, 16, 16],
  [128, 32, 32, 8],
  [32, 128, 8, 32],
  [32, 32, 8, 8],
  [64, 16, 16, 4],
  [16, 64, 4, 16],
];

const MATRIX_SHAPES: readonly Shape[] = [
  [128, 128, 2, 4],
  [128, 64, 2, 2],
  [64, 64, 2, 2],
  [32, 32, 2, 2],
];

function registerTiles({ kernel, cut }: Problem, { workgroupBytes }: Target): Tile[] {
  const elementBytes = kernel.float16 ? 2 : 4;
  return REGISTER_SHAPES.map(([rows, columns, gridRows, gridColumns]) => {
    const fits = (depth: number, padding: number): boolean =>
      (rows + columns + 2 * padding) * depth * elementBytes <= workgroupBytes;
    // A small tile has too little arithmetic in a slice of 16 to hide the wait for the next.
    const depth = rows * columns <= 4096 && cut.total >= 64 && fits(32, 4) ? 32 : 16;
    return {
      rows,
      columns,
      depth,
      threads: gridRows * gridColumns,
      gridRows,
      gridColumns,
      padding: fits(depth, 4) ? 4 : 0,
    };
  });
}

function matrixTiles({ kernel }: Problem, { matrices, workgroupBytes }: Target): Tile[] {
  if (!matrices || (matrices.operands === "f16" && !kernel.float16)) return [];
  const elementBytes = matrices.operands === "f16" ? 2 : 4;
  const [depth, padding] = [2 * matrices.size, 16 / elementBytes];
  return MATRIX_SHAPES.flatMap(([rows, columns, gridRows, gridColumns]) => {
    const threads = gridRows * gridColumns * matrices.subgroupSize;
    const bytes = (rows + columns) * (depth + padding) * elementBytes + gridRows * matrices.size * columns * 4;
    if (threads < depth || threads > THREADS || bytes > workgroupBytes) return [];
    return { rows, columns, depth, threads, gridRows, gridColumns, matrices, padding };
  });
}

/** The tiles that the device can run. */
export function tilesFor(problem: Problem, target: Target): Tile[] {
  const matrices = matrixTiles(problem, target);
  return matrices.length > 0 ? matrices : registerTiles(problem, target);
}

/** A rough model of a GPU core, in cycles. It only has to rank tiles and numbers of parts. */
const MULTIPLIES_PER_CYCLE = 128;
const BYTES_PER_CYCLE = 12;
const MEMORY_LATENCY = 700;
const LAUNCH_COST = 8000;
const THREADS_TO_FILL_CORE = 128;
const RESIDENT_THREADS = 512;
/** A split also takes memory and host time, so it must win clearly. */
const SPLIT_MARGIN = 1.25;

function cycles({ rows, columns, batches, cut }: Problem, tile: Tile, parts: number, { cores }: Target): number {
  const workgroups = ceilDiv(rows.count, tile.rows) * ceilDiv(columns.count, tile.columns) * batches * parts;
  const depth = roundUp(cut.total / parts, tile.depth) + 16;
  const fromWorkgroupMemory = 2 * (tile.gridRows / tile.rows + tile.gridColumns / tile.columns);
  const fromStorage = 16 * (1 / tile.rows + 1 / tile.columns);
  const costOfMultiply = (tile.matrices?.operands === "f16" ? 0.125 : 1) + fromWorkgroupMemory + fromStorage;
  const turns = ceilDiv(workgroups, cores);
  const idleness = Math.max(1, THREADS_TO_FILL_CORE / (turns * tile.threads));
  const computing = (turns * idleness * tile.rows * tile.columns * depth * costOfMultiply) / MULTIPLIES_PER_CYCLE;
  const waiting = ceilDiv(turns * tile.threads, RESIDENT_THREADS) * (depth / tile.depth) * MEMORY_LATENCY;
  const running = Math.max(computing, waiting);
  if (parts === 1) return running;
  const partialBytes = 8 * parts * batches * rows.count * columns.count;
  return SPLIT_MARGIN * (running + LAUNCH_COST + partialBytes / (cores * BYTES_PER_CYCLE));
}

export function chooseTile(problem: Problem, target: Target, parts: number = problem.cut.parts): Tile {
  return cheapest(tilesFor(problem, target), (tile) => cycles(problem, tile, parts, target));
}

export function chooseParts(problem: Problem, target: Target): number {
  const most = Math.min(maxParts(problem.kernel), Math.floor(problem.cut.total / 64), 1024);
  const options = [1];
  for (let parts = 2; parts < 2 * most; parts *= 2) options.push(Math.min(parts, most));
  return cheapest(options, (parts) => cycles(problem, chooseTile(problem, target, parts), parts, target));
}

function cheapest<Option>(options: readonly Option[], costOf: (option: Option) => number): Option {
  const costs = options.map(costOf);
  return options[costs.indexOf(Math.min(...costs))];
}
