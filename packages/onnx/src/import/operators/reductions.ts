import { einsum, full, linear, pad, type Tensor, vectorNorm } from "@kindling/tensor";
import { isFloat, resolveDim, sizeOf } from "@kindling/tensor/internal";
import { Known } from "../known.ts";
import { converted } from "./arithmetic.ts";
import { type Operator, type Operators, operator, range, withoutOverflow } from "./operator.ts";

type Reduce = (x: Tensor, dims: number[], options: { keepdim: boolean }) => Tensor;

const LOWEST = { bool: 0, uint8: 0, int32: -(2 ** 31) };
const HIGHEST = { bool: 1, uint8: 255, int32: 2 ** 31 - 1 };

/** `onHost` is for a list of sizes. */
function reduction(reduce: Reduce, onHost?: (numbers: readonly number[]) => number): Operator {
  return operator(["value", "numbers?"], (node) => {
    const [keepdim, mayBeNone] = [node.flag("keepdims", true), node.flag("noop_with_empty_axes")];
    return (value, axes = []) => {
      const dims =
        axes.length > 0 || mayBeNone ? axes.map((axis) => resolveDim(axis, value.ndim)) : range(0, value.ndim);
      if (
        onHost &&
        value instanceof Known &&
        value.dtype === "int32" &&
        value.ndim === 1 &&
        value.data.length > 0 &&
        dims.length > 0
      ) {
        return new Known("int32", keepdim ? [1] : [], () => onHost(value.data));
      }
      const x = node.tensor(value);
      const result = dims.length > 0 ? reduce(x, dims, { keepdim }) : reduce(x.unsqueeze(0), [0], { keepdim: false });
      return result.dtype === x.dtype ? result : converted(result, x.dtype);
    };
  });
}

/** For those that ONNX defines over no elements, and Kindling does not. */
function orElse(reduce: Reduce, empty: (x: Tensor) => number): Reduce {
  return (x, dims, options) => {
    if (dims.every((dim) => x.size(dim) > 0)) return reduce(x, dims, options);
    return full(x.sum(dims, options).shape, empty(x), { dtype: x.dtype, device: x.device });
  };
}

function extreme(limits: Readonly<Record<string, number>>, ofFloats: number): (x: Tensor) => number {
  return (x) => limits[x.dtype] ?? ofFloats;
}

function growing(reduce: Reduce): Reduce {
  return (x, dims, options) => withoutOverflow((each: Tensor) => reduce(each, dims, options))(x);
}

const sum = growing((x, dims, options) => x.sum(dims, options));

function mean(x: Tensor, dims: number[], options: { keepdim: boolean }): Tensor {
  if (isFloat(x.dtype)) return x.mean(dims, options);
  return sum(x, dims, options).div(sizeOf(dims.map((dim) => x.size(dim))), { roundingMode: "trunc" });
}

function position(find: "argmax" | "argmin"): Operator {
  return operator(["tensor"], (node) => {
    const [axis, keepdim, takesLast] = [
      node.int("axis", 0),
      node.flag("keepdims", true),
      node.flag("select_last_index"),
    ];
    return (x) =>
      takesLast
        ? x
            .flip([axis])
            [find](axis, { keepdim })
            .neg()
            .add(x.size(axis) - 1)
        : x[find](axis, { keepdim });
  });
}

function running(scan: "cumsum" | "cumprod", neutral: number): Operator {
  return operator(["tensor", "numbers"], (node) => {
    const [isReversed, isExclusive] = [node.flag("reverse"), node.flag("exclusive")];
    return (x, [axis]) => {
      const dim = resolveDim(axis, x.ndim);
      const inOrder = (each: Tensor): Tensor => (isReversed ? each.flip([dim]) : each);
      const widths = [...range(dim + 1, x.ndim).flatMap(() => [0, 0]), 1, 0];
      const terms = isExclusive ? pad(inOrder(x), widths, { value: neutral }).slice(dim, 0, -1) : inOrder(x);
      return inOrder(withoutOverflow((each: Tensor) => each[scan](dim))(terms));
    };
  });
}

export const REDUCTIONS: Operators = {
  ReduceSum: reduction(sum, (sizes) => sizes.reduce((a, b) => a + b)),
  ReduceProd: reduction(
    growing((x, dims, options) => x.prod(dims, options)),
    sizeOf,
  ),
  ReduceMax: reduction(
    orElse((x, dims, options) => x.amax(dims, options), extreme(LOWEST, -Infinity)),
    (sizes) => Math.max(...sizes),
  ),
  ReduceMin: reduction(
    orElse((x, dims, options) => x.amin(dims, options), extreme(HIGHEST, Infinity)),
    (sizes) => Math.min(...sizes),
  ),
  ReduceMean: reduction(mean),
  ReduceL1: reduction(growing((x, dims, options) => x.abs().sum(dims, options))),
  ReduceL2: reduction((x, dims, options) => vectorNorm(x.to("float32"), 2, dims, options)),
  ReduceSumSquare: reduction(growing((x, dims, options) => x.square().sum(dims, options))),
  ReduceLogSum: reduction((x, dims, options) => sum(x, dims, options).log()),
  ReduceLogSumExp: reduction(
    orElse(
      (x, dims, options) => x.logsumexp(dims, options),
      () => -Infinity,
    ),
  ),
  ArgMax: position("argmax"),
  ArgMin: position("argmin"),
  CumSum: running("cumsum", 0),
  CumProd: running("cumprod", 1),

  MatMul: operator(["tensor", "tensor"], () => withoutOverflow((a: Tensor, b: Tensor) => a.matmul(b))),
  Gemm: operator(["tensor", "tensor", "tensor?"], (node) => {
    const [alpha, beta, turnsA, turnsB] = [
      node.float("alpha", 1),
      node.float("beta", 1),
      node.flag("transA"),
      node.flag("transB"),
    ];
    return (a, b, c) => {
      if (!isFloat(a.dtype)) throw new Error(`elements of ${a.dtype} are not supported`);
      const [x, weight] = [turnsA && a.ndim > 1 ? a.transpose(-1, -2) : a, turnsB ? b : b.t()];
      const product = alpha === 1 ? linear(x, weight) : linear(x, weight).mul(alpha);
      return c && beta !== 0 ? product.add(c, { alpha: beta }) : product;
    };
  }),
  Einsum: operator(["tensor", "tensor*"], (node) => {
    const equation = node.text("equation");
    return withoutOverflow((...operands: Tensor[]) => einsum(equation, operands));
  }),
};
