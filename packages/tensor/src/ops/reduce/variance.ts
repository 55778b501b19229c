import { t } from "@kindling/dispatch";
import { differentiable } from "../../autograd/differentiable.ts";
import type { Tensor } from "../../core/tensor.ts";
import { viewOf } from "../../primitives/copy.ts";
import { op } from "../op.ts";
import { assertFloat } from "../promotion.ts";
import { rootOfSquares } from "./norm.ts";
import { aligned, overDims, reduction, type Span, type SpanOptions, spanOf } from "./span.ts";

const withCorrection = { ...reduction, options: { ...overDims, correction: t.number.default(1) } };

/** The variance over `dim`: the sum of squared deviations over `count - correction`. */
const variance = op("var", withCorrection).implement((x, options) => varianceOf(x, options));

export { variance as var };

/** The standard deviation over `dim`: the square root of `var`. */
export const std = op("std", withCorrection).implement((x, options) => rootOfSquares(varianceOf(x, options)));

function varianceOf(x: Tensor, options: SpanOptions & { correction: number }): Tensor {
  assertFloat({ input: x });
  const span = spanOf(x, options);
  return meanSquaredDeviation([x], { span, freedom: Math.max(span.count - options.correction, 0) });
}

const meanSquaredDeviation = differentiable<[Tensor], { span: Span; freedom: number }>({
  name: "var",
  forward([x], { span, freedom }, { save }) {
    save(x);
    return deviations(x, span).square().sum({ dim: span.dim, keepdim: span.keepdim }).div(freedom);
  },
  backward(grad, { saved: [x], attributes: { span, freedom } }) {
    return [deviations(x, span).mul(aligned(grad.mul(2 / freedom), span))];
  },
});

/** Measuring from the first element takes a large offset out exactly, before the mean can round it. */
function deviations(x: Tensor, span: Span): Tensor {
  const shifted = span.count === 0 ? x : x.sub(viewOf(x, { ...x.view, shape: span.keptShape }));
  return shifted.sub(shifted.mean({ dim: span.dim, keepdim: true }));
}
