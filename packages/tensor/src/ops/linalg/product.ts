import { type Expr, memoryOrder, round, type Shape } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import { sumTo } from "../../autograd/sum-to.ts";
import { context } from "../../core/context.ts";
import { Tensor } from "../../core/tensor.ts";
import { contract } from "../../primitives/contract.ts";
import { viewOf } from "../../primitives/copy.ts";
import { Formula, map, times } from "../../primitives/map.ts";
import { reduce } from "../../primitives/reduce.ts";
import { checkedAddition, checkedTotal } from "../../primitives/totals.ts";

/** A number for each dimension of a tensor. Dimensions of different tensors that share one run together. */
export type Labels = readonly number[];

/** For a dimension of size 1, which runs with no other. */
export const UNLABELLED = -1;

/** An einsum of two tensors: labels that the result lacks are summed over, and sizes of 1 broadcast. */
export interface Pattern {
  readonly left: Labels;
  readonly right: Labels;
  readonly result: Labels;
  /** Of the result. */
  readonly shape: Shape;
  /** The result's dimensions from outermost to innermost in memory; row-major by default. */
  readonly order?: readonly number[];
}

const timesInBfloat16 = new Formula((a: Expr, b: Expr): Expr => round("bf16", a).mul(round("bf16", b)));
const plus = new Formula((a: Expr, b: Expr): Expr => a.add(b));
const lowByte = new Formula((x: Expr): Expr => x.and(255));

type Strides = readonly number[];

/**
 * Each gradient is another such product, in its operand's memory order. Where the operand was broadcast, its result
 * lacks the label, so the one contraction sums over that too.
 */
const labelled = differentiable<[Tensor, Tensor, Tensor | null], { pattern: Pattern; strides: [Strides, Strides] }>({
  name: "matmul",
  forward([left, right, addend], { pattern }, { save, needs }): Tensor {
    save(needs[1] ? left : null, needs[0] ? right : null);
    const sums = checkedTotal([left, right], (a, b) => sumOfProducts(a, b, pattern));
    const result = addend ? checkedAddition(map(plus, [sums, addend]), addend) : sums;
    return left.dtype === "uint8" ? map(lowByte, [result], { dtype: "uint8" }) : result;
  },
  backward(grad, { saved: [left, right], attributes: { pattern, strides }, needs, shapes }): (Tensor | false)[] {
    const like = (i: number): Pick<Pattern, "shape" | "order"> => ({
      shape: shapes[i],
      order: memoryOrder(shapes[i], strides[i]),
    });
    return [
      needs[0] &&
        product(grad, right, { left: pattern.result, right: pattern.right, result: pattern.left, ...like(0) }),
      needs[1] && product(left, grad, { left: pattern.left, right: pattern.result, result: pattern.right, ...like(1) }),
      needs[2] && sumTo(grad, shapes[2]),
    ];
  },
});

/** The product of two numeric tensors of one dtype, plus an addend that broadcasts to it, as one autograd node. */
export function product(left: Tensor, right: Tensor, pattern: Pattern, addend: Tensor | null = null): Tensor {
  return labelled([left, right, addend], { pattern, strides: [left.view.strides, right.view.strides] });
}

function sumOfProducts(left: Tensor, right: Tensor, pattern: Pattern): Tensor {
  const { shape, order } = pattern;
  // The axes are the result's dimensions, then the summed labels.
  const axes = pattern.result.map((label, dim) => (shape[dim] === 1 ? UNLABELLED : label));
  const sizes = shape.slice();
  const addSummed = (operand: Tensor, labels: Labels): void => {
    for (let dim = 0; dim < labels.length; dim++) {
      if (operand.shape[dim] === 1 || axes.includes(labels[dim])) continue;
      axes.push(labels[dim]);
      sizes.push(operand.shape[dim]);
    }
  };
  addSummed(left, pattern.left);
  addSummed(right, pattern.right);
  const a = overAxes(left, pattern.left, axes, sizes);
  const b = overAxes(right, pattern.right, axes, sizes);
  const depthRank = axes.length - shape.length;
  // A tuned product wins by reusing elements. Where none is used twice, a fused loop needs no stored operands.
  const reuses = a.numel() !== left.numel() || b.numel() !== right.numel();
  if (left.dtype === "float32" && depthRank > 0 && reuses) return contract(a, b, depthRank, order);
  return multiplyThenSum(a, b, pattern);
}

function overAxes(operand: Tensor, labels: Labels, axes: Labels, sizes: Shape): Tensor {
  const { shape, strides, offset } = operand.view;
  const spread = axes.map((label) => {
    const dim = labels.indexOf(label);
    return dim < 0 || shape[dim] === 1 ? 0 : strides[dim];
  });
  return viewOf(operand, { shape: sizes, strides: spread, offset });
}

function multiplyThenSum(a: Tensor, b: Tensor, { shape, order }: Pattern): Tensor {
  const dims = a.shape.map((_, dim) => dim);
  const summed = dims.slice(shape.length);
  const rounds = context.precision === "mixed-bfloat16" && a.dtype === "float32";
  const products = map(rounds ? timesInBfloat16 : times, [a, b], { order: order ? [...order, ...summed] : dims });
  if (summed.length === 0) return products;
  const { storage, strides } = reduce("sum", products, summed).view;
  return Tensor.of({ storage, shape, strides: strides.slice(0, shape.length), offset: 0 }, products.dtype);
}
