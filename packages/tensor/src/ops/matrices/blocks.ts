import type { Expr, Layout } from "@kindling/graph";
import type { Tensor } from "../../core/tensor.ts";
import { assemble, type Piece } from "../../primitives/assemble.ts";
import { contract } from "../../primitives/contract.ts";
import { filled, viewOf } from "../../primitives/copy.ts";
import { Formula, map } from "../../primitives/map.ts";
import { axesOf, strided, UNIT } from "../layers/views.ts";
import { cat } from "../shape/join.ts";
import { choleskyRows, eliminateColumns, substitute } from "./kernels/elimination.ts";

// A kernel does a few rows or columns at a time, and leaves most of the work to matrix products. Nothing here has a gradient.

/** With so few sides, a product costs more to start than it saves. */
const FEW_SIDES = 8;

/** U, in the upper triangle, of stacks whose square part is on the left. It has their determinants and solutions. */
export function eliminated(a: Tensor): Tensor {
  return byBlockRows(a, (rest, width) => {
    const [, rows, columns] = rest.shape;
    const done = eliminateColumns([rest, block(rest, 0, 0, rows, width).transpose(1, 2)], [rows + width, columns]);
    const multipliers = block(done, rows, width, width, rows - width);
    return { top: block(done, 0, 0, width), multipliers, old: block(done, 0, 0, rows) };
  });
}

/** The Cholesky factor, in the upper triangle, from that of `a`. */
export function upperFactor(a: Tensor): Tensor {
  return byBlockRows(a, (rest, width) => {
    const top = choleskyRows([block(rest, 0, 0, width)], [width, rest.size(2)]);
    return { top, multipliers: block(top, 0, width), old: rest };
  });
}

/** X in `upper @ X = sides`. It reads only the upper triangle. */
export function backSubstituted(upper: Tensor, sides: Tensor, width = blockWidth(upper)): Tensor {
  const [, n, count] = sides.shape;
  if (n <= width || (count <= FEW_SIDES && sides.device === "cpu")) return substitute([upper, sides], [n, count]);
  const half = width * Math.ceil(n / width / 2);
  const last = backSubstituted(block(upper, half, half), block(sides, half, 0), width);
  const rest = minusProduct(block(sides, 0, 0, half), block(upper, 0, half, half), last);
  return cat([backSubstituted(block(upper, 0, 0, half, half), rest, width), last], 1);
}

/** A view from a row and a column on, by default to the end. */
export function block(a: Tensor, row: number, column: number, rows?: number, columns?: number): Tensor {
  const { shape } = a.view;
  return viewOf(a, blockOf(a.view, row, column, rows ?? shape[1] - row, columns ?? shape[2] - column));
}

function blockOf(
  { shape, strides, offset }: Layout,
  row: number,
  column: number,
  rows: number,
  columns: number,
): Layout {
  return { shape: [shape[0], rows, columns], strides, offset: offset + row * strides[1] + column * strides[2] };
}

/** The first `width` rows of the factor, and what is left: the other rows of `old`, less `multipliersᵀ @ top`. */
type Step = (rest: Tensor, width: number) => { top: Tensor; multipliers: Tensor; old: Tensor };

function byBlockRows(a: Tensor, step: Step): Tensor {
  const [, n, columns] = a.shape;
  const width = blockWidth(a);
  if (n <= width) return step(a, n).top;
  const pieces: Piece[] = [];
  for (let [start, rest] = [0, a]; start < n; start += width) {
    const rows = Math.min(width, n - start);
    const { top, multipliers, old } = step(rest, rows);
    pieces.push({ source: top, region: (whole) => blockOf(whole, start, start, rows, columns - start) });
    if (start + rows < n) rest = minusProduct(block(old, rows, rows), multipliers.transpose(1, 2), block(top, 0, rows));
  }
  return assemble(filled(a.shape, 0, "float32", a.device), pieces);
}

/** Wider blocks leave the kernels more of the work, and narrower ones take more steps and passes over memory. */
function blockWidth(a: Tensor): number {
  return Math.min(Math.max(32, 16 * Math.round(Math.sqrt(a.size(1)) / 5)), 128);
}

const difference = new Formula((a: Expr, b: Expr): Expr => a.sub(b));

function minusProduct(base: Tensor, left: Tensor, right: Tensor): Tensor {
  const [[count, rows, leftDepth], [rightCount, depth, columns]] = [axesOf(left), axesOf(right)];
  const product = contract(
    strided(left, [count, rows, UNIT, leftDepth]),
    strided(right, [rightCount, UNIT, columns, depth]),
    1,
  );
  return map(difference, [base, product], { order: [0, 1, 2] });
}
