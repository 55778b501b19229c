import type { Expr } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { scatterAlong } from "../../primitives/lines.ts";
import { along, Formula, map } from "../../primitives/map.ts";
import { checkedTotal } from "../../primitives/totals.ts";
import { constantLike } from "../shape/arguments.ts";
import { inShape, spreadTo } from "../shape/rearrange.ts";

// Reading and writing at indices that are known to be in range: each is the gradient of the other. In every
// dimension but `dim`, the index has the size of the indexed tensor, or 1.

const elementAt = new Formula((source: Expr, stride: Expr, index: Expr): Expr => source.gather(index.mul(stride)));
const toInteger = new Formula((x: Expr): Expr => x.cast("i32"));
const toBool = new Formula((x: Expr): Expr => x.ne(0));
const lowByte = new Formula((x: Expr): Expr => x.and(255));

export const taken = differentiable<[source: Tensor, index: Tensor], number>({
  name: "gather",
  forward([source, index], dim, { save }): Tensor {
    save(index);
    return map(elementAt, [...along(source, [dim]), index], { dtype: source.dtype });
  },
  backward(grad, { saved: [index], attributes: dim, shapes: [shape] }): Tensor[] {
    return [scattered([filled(shape, 0, grad.dtype, grad.device), index, grad], { mode: "add", dim })];
  },
});

export const scattered = differentiable<
  [base: Tensor, index: Tensor, source: Tensor],
  { mode: "add" | "set"; dim: number }
>({
  name: "scatter",
  forward([base, index, source], { mode, dim }, { save }): Tensor {
    save(index);
    const positions = spreadTo(index, source.shape);
    if (base.dtype === "bool") {
      return map(toBool, [scatterAlong(mode, map(toInteger, [base]), dim, positions, map(toInteger, [source]))]);
    }
    const write = (into: Tensor, from: Tensor): Tensor => scatterAlong(mode, into, dim, positions, from);
    const result = mode === "add" ? checkedTotal([base, source], write) : write(base, source);
    return base.dtype === "uint8" && mode === "add" ? map(lowByte, [result], { dtype: "uint8" }) : result;
  },
  backward: (grad, { saved: [index], attributes, needs, shapes }): (Tensor | false)[] => [
    needs[0] &&
      (attributes.mode === "add" ? grad : scattered([grad, index, constantLike(grad, shapes[2], 0)], attributes)),
    false,
    needs[2] && taken([grad, index], attributes.dim),
  ],
});

/** The elements of `index` in one line along `dim` of a tensor like `source`: the form that scatters fastest. */
export function lineAlong(index: Tensor, source: Tensor, dim: number): Tensor {
  const shape = source.shape.map((_, at) => (at === dim ? index.numel() : 1));
  return inShape(index, shape);
}

/** The slices of `source` along `dim` at each index. The index's dimensions take the place of that one. */
export function slicesAt(source: Tensor, dim: number, index: Tensor): Tensor {
  const slices = taken([source, lineAlong(index, source, dim)], dim);
  const result = inShape(slices, source.shape.toSpliced(dim, 1, ...index.shape));
  // No other handle shares its storage.
  result.isView = false;
  return result;
}
