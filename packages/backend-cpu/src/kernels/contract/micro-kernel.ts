import { FunctionBuilder } from "../../builder/function.ts";
import { type Address, type Int, i32, int, pointer } from "../../builder/int.ts";
import { f32v, type Vec, vec, ZERO } from "../../builder/vector.ts";
import { CACHE_LINE } from "../../codegen/memory-map.ts";
import { multiplyAdd, type Target } from "../../codegen/target.ts";
import { panelBytes, tilingOf } from "./tiling.ts";

/** How far ahead the right panel is asked for. Intel's processors do not bring it from L2 in time by themselves. */
const PREFETCH_BYTES = 512;

/**
 * Whether the left operand is in packed panels, or where it lies, to be read through its two tables of offsets. In a
 * depthwise convolution it lies there too, but has an element for each column, side by side. When `paired`,
 * both operands are packed, with two steps of depth in each word, as bfloat16.
 */
export type LeftForm = "packed" | "paired" | "inPlace" | "depthwise";

export function isPacked(form: LeftForm): form is "packed" | "paired" {
  return form === "packed" || form === "paired";
}

/**
 * `multiply(sums, pitch, left, rows, right, columns, depth, accumulate, rowOffsets, depthOffsets)` multiplies by packed
 * panels, tile by tile, and writes or adds the products to `sums`, whose rows are `pitch` bytes apart and have room for
 * whole tiles. The two tables are for a left operand that is not packed.
 * In the depthwise form, each `groupWidth` columns share the left element of their first.
 */
export function multiply(target: Target, form: LeftForm, groupWidth = 1): FunctionBuilder {
  const tiling = tilingOf(target);
  const { lanes, tileColumns, panelRows } = tiling;
  // A shuffle takes registers that a whole tile leaves free only where there are 32.
  const shuffles = groupWidth > 1 && groupWidth < lanes;
  const tileRows = shuffles && target.vectorRegisters < 32 ? 4 : tiling.tileRows;
  const fn = new FunctionBuilder(10, lanes);
  const [sums, pitch, left, rows, right, columns, depth, accumulate, rowOffsets, depthOffsets] = fn.parameters;
  const [leftPitch, rightPitch] = [panelRows, tileColumns].map((width) => fn.let(panelBytes(depth, width, lanes)));
  const counting = (count: number): number[] => Array.from({ length: count }, (_, i) => i + 1);
  // The last tile of a strip may be lower than the others and, where vectors are wide, the last of a row narrower.
  const widths = target.machineCode ? counting(tileColumns / lanes) : [tileColumns / lanes];

  const row = fn.variable(int(0));
  fn.repeat(() => {
    const leftRows = isPacked(form)
      ? [fn.let(left.add(row.div(panelRows).mul(leftPitch)).add(row.rem(panelRows).shl(2)))]
      : [left, fn.let(rowOffsets.add(row.shl(2))), depthOffsets];
    const rowSums = fn.let(sums.add(row.mul(pitch)));
    const pairsLeft = fn.let(rows.sub(row).add(1).shr(1));
    // A tile of two rows waits for its loads, so the last eight go as four and four, where no panel is in the way.
    const pairs = fn.let((target.machineCode ? pairsLeft.eq(4).select(2, pairsLeft) : pairsLeft).min(tileRows / 2));
    for (const pair of counting(tileRows / 2)) {
      fn.if(pairs.eq(pair), () => {
        const rightPanel = fn.variable(right);
        fn.for(0, columns, tileColumns, (column) => {
          const call = (width: number): void =>
            fn.call(
              multiplyTile(target, form, 2 * pair, width, groupWidth),
              rightPanel,
              depth,
              rowSums.add(column.shl(2)),
              pitch,
              accumulate,
              ...(form === "depthwise" ? leftRows.with(0, left.add(column.shl(2))) : leftRows),
            );
          const widestFirst = ([width, ...narrower]: number[]): void =>
            narrower.length === 0
              ? call(width)
              : fn.if(
                  columns.sub(column).gt(narrower[0] * lanes),
                  () => call(width),
                  () => widestFirst(narrower),
                );
          widestFirst(widths.toReversed());
          rightPanel.set(rightPanel.add(rightPitch));
        });
      });
    }
    row.set(row.add(pairs.shl(1)));
    return row.lt(rows);
  });
  return fn;
}

/** Where a tile's left values are, step by step along the depth. */
interface LeftReader {
  /** For each row, the address and the offset of its value at this step. */
  values(): (readonly [Address, number])[];
  advance(): void;
  isDone(): Int;
}

/**
 * The micro-kernel, for `height` rows by `width` vectors. On x86 it needs every register that V8 has, so each factor
 * must be loaded just before its use. Node 20 keeps that order only in a loop that it does not unroll, and that tests
 * at the top: hence a function of its own. The first step comes before the loop, which puts the arithmetic on
 * addresses there too.
 */
function multiplyTile(
  target: Target,
  form: LeftForm,
  height: number,
  width: number,
  groupWidth: number,
): FunctionBuilder {
  const { lanes, tileColumns, panelRows } = tilingOf(target);
  const fn = new FunctionBuilder(isPacked(form) ? 6 : 8, lanes);
  const [rightPanel, depth, corner, pitch, accumulate, ...leftRows] = fn.parameters;
  const vectorBytes = 4 * lanes;
  const tile = Array.from({ length: height }, () => Array.from({ length: width }, () => fn.variable(ZERO)));
  const left = isPacked(form)
    ? packedRows(fn, leftRows, height, form === "paired" ? depth.add(1).shr(1) : depth, 4 * panelRows)
    : rowsInPlace(fn, leftRows, height, depth);
  const right = fn.variable(pointer(rightPanel));
  const sideBySide = (address: Address, offset: number): Vec => {
    if (groupWidth === 1) return vec.load(address, offset);
    if (groupWidth === lanes) return vec.loadSplat(address, offset);
    const elements = fn.let(vec.load(address, offset));
    return vec.shuffle(elements, elements, (lane) => lane - (lane % groupWidth));
  };
  // Narrower vectors leave no time for further instructions.
  const prefetches = vectorBytes === CACHE_LINE;
  const step = (): void => {
    const columns = tile[0].map((_, c) => fn.let(vec.load(right, c * vectorBytes)));
    for (const [r, [address, offset]] of left.values().entries()) {
      if (prefetches && r < width) fn.do(i32.prefetch(right, PREFETCH_BYTES + r * vectorBytes));
      const shared = form === "depthwise" ? undefined : fn.let(vec.loadSplat(address, offset));
      for (const [c, sum] of tile[r].entries()) {
        const factor = shared ?? sideBySide(address, c * vectorBytes);
        sum.set(
          form === "paired" ? f32v.addPairs(columns[c], factor, sum) : multiplyAdd(target, columns[c], factor, sum),
        );
      }
    }
    left.advance();
    right.set(right.add(4 * tileColumns));
  };
  if (target.machineCode) {
    fn.repeat(() => {
      step();
      return left.isDone().eq(0);
    });
  } else {
    step();
    fn.until(left.isDone(), step);
  }

  const write = (merge: (product: Vec, old: Vec) => Vec): void => {
    for (const [r, vectors] of tile.entries()) {
      const address = fn.let(corner.add(pitch.mul(r)));
      for (const [c, product] of vectors.entries()) {
        fn.do(vec.store(address, merge(product, vec.load(address, c * vectorBytes)), c * vectorBytes));
      }
    }
  };
  fn.if(
    accumulate,
    () => write(f32v.add),
    () => write((product) => product),
  );
  return fn;
}

function packedRows(
  fn: FunctionBuilder,
  [start]: readonly Int[],
  height: number,
  depth: Int,
  stride: number,
): LeftReader {
  const address = fn.variable(start);
  const end = fn.let(address.add(depth.mul(stride)));
  return {
    values: () => Array.from({ length: height }, (_, row) => [address, 4 * row]),
    advance: () => address.set(address.add(stride)),
    isDone: () => address.eq(end),
  };
}

function rowsInPlace(
  fn: FunctionBuilder,
  [operand, rowOffsets, depthOffsets]: readonly Int[],
  height: number,
  depth: Int,
): LeftReader {
  const rows = Array.from({ length: height }, (_, row) => fn.let(pointer(operand.add(i32.load(rowOffsets, 4 * row)))));
  const entry = fn.variable(depthOffsets);
  const end = fn.let(entry.add(depth.shl(2)));
  return {
    values() {
      const offset = fn.let(i32.load(entry));
      return rows.map((row) => [row.add(offset), 0]);
    },
    advance: () => entry.set(entry.add(4)),
    isDone: () => entry.eq(end),
  };
}
