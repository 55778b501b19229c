import { t } from "@kindling/dispatch";
import { broadcastShapes, resolveDim } from "../../../core/shape.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { input, intOrList, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { vectorNorm } from "../../reduce/functions.ts";

const meta = { category: "norm" };

/** Divides by the `p`-norm along `dim`, or by `eps` where that is larger. */
export const normalize = op("normalize", {
  args: [input],
  options: { p: t.number.default(2), dim: intOrList.default(1), eps: t.number.default(1e-12) },
  returns: tensorType,
  meta,
}).implement((x, { p, dim, eps }) => {
  assertFloat({ input: x });
  return unit(x, p, dim, eps);
});

/** The cosine of the angle between the vectors along `dim` of two tensors that broadcast. */
export const cosineSimilarity = op("cosineSimilarity", {
  args: [tensorType.arg("x1"), tensorType.arg("x2")],
  options: { dim: t.int.default(1), eps: t.number.default(1e-8) },
  returns: tensorType,
  meta,
}).implement((x1, x2, { dim, eps }) => {
  assertFloat({ x1, x2 });
  const shape = broadcastShapes(x1.shape, x2.shape);
  const along = resolveDim(dim, shape.length) - Math.max(shape.length, 1);
  // Only a broadcast along the vectors changes their length.
  const direction = (x: Tensor): Tensor => {
    const own = shape.map((size, d) => (d - shape.length === along ? size : (x.shape.at(d - shape.length) ?? 1)));
    return unit(x.expand(own), 2, along, eps);
  };
  return direction(x1).mul(direction(x2)).sum({ dim });
});

function unit(x: Tensor, ord: number, dim: number | readonly number[], eps: number): Tensor {
  return x.div(vectorNorm(x, { ord, dim, keepdim: true }).clamp({ min: eps }));
}
