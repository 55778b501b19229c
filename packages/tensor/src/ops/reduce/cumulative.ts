import { t } from "@kindling/dispatch";
import { differentiable } from "../../autograd/differentiable.ts";
import { resolveDim } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { scan } from "../../primitives/lines.ts";
import { checkedAddition, checkedTotal } from "../../primitives/totals.ts";
import { input, op, tensorType } from "../op.ts";
import { cat } from "../shape/functions.ts";
import { aligned, finished, reduceOver, reduction, type Span, spanOf, widened } from "./span.ts";

// The gradients of products never divide, so they are right at zeros, to any order.

const alongDim = { args: [input, t.int.arg("dim")], returns: tensorType, meta: reduction.meta } as const;

/** The running sum along `dim`. Bools are counted. */
export const cumsum = op("cumsum", alongDim).implement((x, dim) => accumulate(runningSum, x, dim));

/** The running product along `dim`. */
export const cumprod = op("cumprod", alongDim).implement((x, dim) => accumulate(runningProduct, x, dim));

/** The product over `dim`, by default of everything. */
export const prod = op("prod", reduction).implement((x, options) => product([widened(x)], spanOf(x, options)));

function accumulate(running: (inputs: [Tensor], dim: number) => Tensor, x: Tensor, dim: number): Tensor {
  const resolved = resolveDim(dim, x.ndim);
  return x.numel() === 0 || x.size(resolved) === 1 ? widened(x).clone() : running([widened(x)], resolved);
}

const runningSum = differentiable<[Tensor], number>({
  name: "cumsum",
  forward: ([x], dim) => checkedAddition(scan("sum", x, dim), x),
  backward: (grad, { attributes: dim }) => [grad.flip([dim]).cumsum(dim).flip([dim])],
});

const runningProduct = differentiable<[Tensor], number>({
  name: "cumprod",
  forward([x], dim, { save }) {
    save(x);
    return checkedTotal([x], (factors) => scan("prod", factors, dim));
  },
  backward(grad, { saved: [x], attributes: dim }) {
    // Solves later[i] = grad[i] + x[i + 1] * later[i + 1], doubling at each step how far it reaches.
    let later = grad;
    let factor = shifted(x, dim, -1, 0);
    for (let reach = 1; reach < x.shape[dim]; reach *= 2) {
      later = later.add(timesUnlessZero(factor, shifted(later, dim, -reach, 0)));
      factor = timesUnlessZero(factor, shifted(factor, dim, -reach, 0));
    }
    return [timesUnlessZero(productBefore(x, dim), later)];
  },
});

const product = differentiable<[Tensor], Span>({
  name: "prod",
  forward([x], span, { save }) {
    save(x);
    return finished(
      checkedTotal([x], (factors) => reduceOver("prod", factors, span)),
      span,
    );
  },
  backward(grad, { saved: [x], attributes: span }) {
    let result = aligned(grad, span);
    let remaining = x;
    for (const dim of x.numel() === 0 ? [] : span.dim) {
      const after = productBefore(remaining.flip([dim]), dim).flip([dim]);
      result = result.mul(productBefore(remaining, dim).mul(after));
      remaining = remaining.prod({ dim, keepdim: true });
    }
    return [result.expand(span.shape)];
  },
});

/** At each place along `dim`, the product of the elements before it. */
function productBefore(x: Tensor, dim: number): Tensor {
  return shifted(x, dim, 1, 1).cumprod(dim);
}

/** A product in which 0 cancels a partial product that has overflowed. */
function timesUnlessZero(a: Tensor, b: Tensor): Tensor {
  const cancelled = (own: Tensor, other: Tensor): Tensor => own.maskedFill(own.isinf().logicalAnd(other.eq(0)), 0);
  return cancelled(a, b).mul(cancelled(b, a));
}

/** Moves the elements `by` places toward the end of `dim`, and fills the gap. */
function shifted(x: Tensor, dim: number, by: number, fill: number): Tensor {
  const gap = filled(x.shape.with(dim, Math.abs(by)), fill, "float32", x.device);
  const rest = x.narrow(dim, Math.max(-by, 0), x.shape[dim] - Math.abs(by));
  return cat(by > 0 ? [gap, rest] : [rest, gap], { dim });
}
