import type { Expr } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { Formula, map, times } from "../../primitives/map.ts";
import { checkedTotal } from "../../primitives/totals.ts";
import { op } from "../op.ts";
import { assertFloat } from "../promotion.ts";
import { aligned, finished, reduceOver, reduction, type Span, spanOf, widened } from "./span.ts";

/** The sum over `dim`, by default of everything. Bools are counted. */
export const sum = op("sum", reduction).implement((x, options) => {
  const span = spanOf(x, options);
  const mayWrap = x.dtype === "int32" ? span.count > 1 : x.dtype === "uint8" && span.count * 255 >= 2 ** 31;
  return mayWrap ? checkedTotal([widened(x)], (terms) => total([terms], span)) : total([widened(x)], span);
});

const total = differentiable<[Tensor], Span>({
  name: "sum",
  forward: ([x], span) => finished(reduceOver("sum", x, span), span),
  backward: (grad, { attributes: span }) => [aligned(grad, span).expand(span.shape)],
});

/** The mean of a float32 tensor over `dim`, by default of everything. */
export const mean = op("mean", reduction).implement((x, options) => {
  assertFloat({ input: x });
  return average([x], spanOf(x, options));
});

const over = new Formula((x: Expr, divisor: Expr): Expr => x.div(divisor));

const average = differentiable<[Tensor], Span>({
  name: "mean",
  forward([x], span) {
    if (span.count === 0) return finished(filled(span.keptShape, Number.NaN, "float32", x.device), span);
    // Scaling first keeps the sum finite, and a power of two adds no rounding.
    const scale = 2 ** -Math.ceil(Math.log2(span.count));
    const scaledSum = reduceOver("sum", map(times, [x, scale]), span);
    return finished(map(over, [scaledSum, span.count * scale]), span);
  },
  backward: (grad, { attributes: span }) => [aligned(grad.div(span.count), span).expand(span.shape)],
});
