import { type ContractKernel, contractionAxes } from "@kindling/graph";
import { FunctionBuilder } from "../../builder/function.ts";
import { i32, pointer } from "../../builder/int.ts";
import { f32v, type Vec, vec, ZERO } from "../../builder/vector.ts";
import type { Target } from "../../codegen/target.ts";
import { cyclesOf, extentsOf, type Fold, type Orientation } from "../contract/orientation.ts";
import { upTo } from "../contract/pack.ts";
import { type Tiling, tilingOf } from "../contract/tiling.ts";

// A product with about a vector of columns or less, such as a convolution to a few channels, leaves lanes idle
// and loads a left element for each multiplication. Folded, it loads 2 or 4 neighbours at once, and each column takes
// as many lanes. Those are steps of depth, whose sums are added at the end, or else rows.

/** With fewer, most of a tile would be idle, or rearranging the right operand would not pay. */
const MIN_ROWS = 24;
/** To fold a step of the panel, and to fetch each of its lanes by itself. */
const CYCLES = { folded: 2, gathered: 1.5 };

/** The ways to fold a product, with either operand on the left. */
export function foldings(given: ContractKernel, tiling: Tiling): Orientation[] {
  if (!tiling.readsLeftInPlace || given.bfloat16) return [];
  // A vector of sums is taken from two of the tile's, which for a fold of 4 is all that it may have.
  const mostLanes = (width: number): number => Math.min(tiling.tileColumns, (width === 2 ? 3 : 2) * tiling.lanes);
  return [given, { ...given, left: given.right, right: given.left }].flatMap((kernel) => {
    const { left, right, sizes, parts } = kernel;
    const axes = contractionAxes(kernel);
    const [batch, rows, columns, depth] = extentsOf(kernel, axes);
    const areAdjacent = axes.columns.length === 1 && right.strides[axes.columns[0]] === 1;
    const packing = batch * depth * (areAdjacent ? CYCLES.folded : CYCLES.gathered * tiling.lanes);
    if (left.format || rows < MIN_ROWS || axes.depth.some((axis) => left.strides[axis] < 0)) return [];
    return (["depth", "rows"] as const).flatMap((along) => {
      const axis = axes[along][axes[along].length - 1];
      const width = ([4, 2] as const).find((each) => sizes[axis] % each === 0 && each * columns <= mostLanes(each));
      const isCut = parts && axis === axes.depth[0];
      if (!width || isCut || left.strides[axis] !== 1) return [];
      const fold = { along, width, vectors: Math.ceil((width * columns) / tiling.lanes) };
      return [false, true].map((transposes) => {
        const orientation = { kernel, axes, leftForm: "inPlace", transposes, fold } as const;
        return { ...orientation, cycles: cyclesOf(orientation, tiling) + packing };
      });
    });
  });
}

/** `foldPanel(panel, depth)` gives each column of a packed panel its lanes, in place, and closes the gaps between steps. */
export function foldPanel(target: Target, { along, width, vectors }: Fold): FunctionBuilder {
  const { lanes, tileColumns } = tilingOf(target);
  const fn = new FunctionBuilder(2, lanes);
  const [panel, depth] = fn.parameters;
  const steps = along === "depth" ? width : 1;
  const [from, to] = [fn.variable(panel), fn.variable(panel)];
  fn.for(0, depth, steps, () => {
    const sources = upTo(Math.ceil(vectors / width)).map((v) =>
      upTo(steps).map((step) => fn.let(vec.load(from, 4 * (tileColumns * step + lanes * v)))),
    );
    for (const v of upTo(vectors)) {
      const folded = sources[Math.floor(v / width)]
        .map((row) => vec.shuffle(row, row, (lane) => Math.floor((v * lanes + lane) / width) % lanes))
        .reduce((others, row, step) => vec.shuffle(others, row, (lane) => lane + (lane % width === step ? lanes : 0)));
      fn.do(vec.store(to, folded, 4 * lanes * v));
    }
    from.set(from.add(4 * tileColumns * steps));
    to.set(to.add(4 * lanes * vectors));
  });
  return fn;
}

/** Does what `multiply` does with a left operand in place, for a folded panel. A strip holds whole tiles of it. */
export function multiplyFolded(target: Target, fold: Fold): FunctionBuilder {
  const tiling = tilingOf(target);
  const rowStep = fold.along === "rows" ? fold.width : 1;
  const fn = new FunctionBuilder(10, tiling.lanes);
  const [sums, pitch, left, rows, panel, , depth, accumulate, rowOffsets, firstStep] = fn.parameters;
  const end = fn.let(firstStep.add(depth.shl(2)));
  const tile = multiplyTile(tiling, fold, rowStep);
  fn.for(0, rows, tiling.tileRows * rowStep, (row) => {
    const [firstRow, toLast] = [rowOffsets.add(row.shl(2)), rows.sub(rowStep).sub(row).shl(2)];
    fn.call(tile, sums.add(row.mul(pitch)), pitch, left, firstRow, toLast, panel, firstStep, end, accumulate);
  });
  return fn;
}

/** Its rows and steps are given as entries of their tables. A tile over the edge takes the last row again. */
function multiplyTile({ lanes, tileRows }: Tiling, { along, width, vectors }: Fold, rowStep: number): FunctionBuilder {
  const fn = new FunctionBuilder(9, lanes);
  const [corner, pitch, left, firstRow, toLast, panel, firstStep, end, accumulate] = fn.parameters;
  const starts = upTo(tileRows).map((r) =>
    fn.let(pointer(left.add(i32.load(firstRow.add(toLast.min(4 * rowStep * r)))))),
  );
  const tile = starts.map(() => upTo(vectors).map(() => fn.variable(ZERO)));
  const [right, step] = [fn.variable(pointer(panel)), fn.variable(firstStep)];
  fn.repeat(() => {
    const columns = upTo(vectors).map((v) => fn.let(vec.load(right, 4 * lanes * v)));
    const offset = fn.let(i32.load(step));
    for (const [r, start] of starts.entries()) {
      const neighbours = fn.let(vec.loadRepeated(width, start.add(offset)));
      for (const [v, sum] of tile[r].entries()) sum.set(f32v.fma(columns[v], neighbours, sum));
    }
    right.set(right.add(4 * lanes * vectors));
    step.set(step.add((4 * width) / rowStep));
    return step.ne(end);
  });

  const address = fn.variable(corner);
  for (const sums of tile) {
    /** Of a vector of columns, each one's lane `i`. */
    const part = (v: number, i: number): Vec => {
      const [low, high = low] = sums.slice(2 * v);
      return vec.shuffle(low, high, (lane) => (width * lane + i) % ((low === high ? 1 : 2) * lanes));
    };
    for (const parts of along === "rows" ? upTo(width).map((i) => [i]) : [upTo(width)]) {
      for (const v of upTo(Math.ceil(vectors / 2))) {
        const total = fn.variable(parts.map((i) => part(v, i)).reduce((a, b) => f32v.add(a, b)));
        fn.if(accumulate, () => total.set(f32v.add(total, vec.load(address, 4 * lanes * v))));
        fn.do(vec.store(address, total, 4 * lanes * v));
      }
      address.set(address.add(pitch));
    }
  }
  return fn;
}
