import { CACHE_LINE } from "../../codegen/memory-map.ts";
import { evenSpan, roundUp } from "../../codegen/sizes.ts";
import { areasOf, MAX_COLUMNS, MAX_DEPTH, packedBytes, type Tiling, tableBytes } from "./tiling.ts";

/** Each packed block of the right operand opens with the left one's offsets along that depth, so as to be kept with it. */
export const TABLE_BYTES = tableBytes(MAX_DEPTH);

const MAX_ROWS = 1024;
/** Any narrower, and reading or packing the left operand again for each block costs more than keeping the right one saves. */
const MIN_KEPT_COLUMNS = 128;
/** A block is not cut further once it is this small, in lines or in cycles. */
const SMALL = { lines: 32, cycles: 30_000 };

interface Product {
  readonly batch: number;
  readonly rows: number;
  readonly columns: number;
  readonly depth: number;
  readonly cycles: number;
  readonly packsLeft: boolean;
}

/** The lengths that a product is cut into. Only that of the depth affects the order of a sum. */
export interface BlockSizes {
  readonly rows: number;
  readonly columns: number;
  readonly depth: number;
  /** In bytes. */
  readonly scratch: {
    /** From one block of depth of the packed right operand to the next; 0 if they take turns in one place. */
    readonly keptPitch: number;
    /** Of the packed right operand, which the sums follow. */
    readonly packed: number;
    /** From one row of sums to the next. */
    readonly pitch: number;
  };
}

/**
 * Where a block of columns fits in scratch at its whole depth, a thread packs it once and keeps it for all the rows
 * that it takes, so that those can be shared out in short spans. Otherwise each block packs for itself.
 */
export function chooseBlockSizes(product: Product, threads: number, tiling: Tiling): BlockSizes {
  const depth = evenSpan(product.depth, MAX_DEPTH, tiling.lanes);
  const depthBlocks = Math.ceil(product.depth / depth);
  const room = areasOf(tiling).sharedBytes - tiling.stripRows * pitchOf(MAX_COLUMNS) - depthBlocks * TABLE_BYTES;
  const widestKept = tiling.tileColumns * Math.floor(room / depthBlocks / packedBytes(tiling.tileColumns, depth));
  // Machine code multiplies so quickly that packing weighs more.
  const narrowest = product.packsLeft && tiling.readsLeftInPlace ? 2 * MIN_KEPT_COLUMNS : MIN_KEPT_COLUMNS;
  const keeps = widestKept >= Math.min(product.columns, narrowest);
  const { rows, columns } = keeps
    ? shortSpans(product, widestKept, threads, tiling)
    : squares(product, threads, tiling);
  const bytes = TABLE_BYTES + packedBytes(columns, depth);
  const scratch = {
    keptPitch: keeps ? bytes : 0,
    packed: keeps ? depthBlocks * bytes : bytes,
    pitch: pitchOf(columns),
  };
  return { rows, columns, depth, scratch };
}

function pitchOf(columns: number): number {
  return 4 * columns + (columns % 128 === 0 ? CACHE_LINE : 0);
}

function shortSpans(
  product: Product,
  widest: number,
  threads: number,
  tiling: Tiling,
): { rows: number; columns: number } {
  const { batch, rows, cycles } = product;
  for (let count = Math.ceil(product.columns / Math.min(widest, MAX_COLUMNS)); ; count++) {
    const columns = roundUp(product.columns / count, tiling.tileColumns);
    const blocks = batch * count;
    const run = roundUp((SMALL.cycles * rows * blocks) / cycles, tiling.stripRows);
    const units = blocks * Math.ceil(rows / run);
    // Threads that share a block each pack all of it, which pays only if each has as many rows as it has columns.
    const isShared = units >= 4 * threads && (blocks >= threads || (rows * blocks) / threads >= columns);
    if (threads === 1 || isShared || columns <= SMALL.lines || cycles / units < SMALL.cycles) {
      return { rows: run, columns };
    }
  }
}

/** Large blocks pack less, and small ones share out better. */
function squares(
  { batch, rows, columns, cycles }: Product,
  threads: number,
  tiling: Tiling,
): { rows: number; columns: number } {
  const columnsIn = (count: number): number => roundUp(columns / count, tiling.tileColumns);
  const rowsIn = (count: number): number => roundUp(rows / count, tiling.lanes);
  let columnBlocks = Math.ceil(columns / MAX_COLUMNS);
  const sumsBytes = areasOf(tiling).sharedBytes - TABLE_BYTES - packedBytes(MAX_COLUMNS, MAX_DEPTH);
  const rowsThatFit =
    Math.floor(sumsBytes / (4 * columnsIn(columnBlocks) + CACHE_LINE) / tiling.stripRows) * tiling.stripRows;
  let rowBlocks = Math.ceil(rows / Math.min(MAX_ROWS, rowsThatFit));

  for (;;) {
    const units = batch * rowBlocks * columnBlocks;
    const longest = Math.max(rowsIn(rowBlocks), columnsIn(columnBlocks));
    const isShared = units >= 8 * threads || (units % threads === 0 && (units >= 2 * threads || longest <= 128));
    if (threads === 1 || isShared || longest <= SMALL.lines || cycles / units < SMALL.cycles) break;
    if (rowsIn(rowBlocks) === longest) rowBlocks++;
    else columnBlocks++;
  }
  return { rows: rowsIn(rowBlocks), columns: columnsIn(columnBlocks) };
}
