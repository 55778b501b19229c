import { t } from "@kindling/dispatch";
import { type Expr, type Shape, sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { Formula, map } from "../../../primitives/map.ts";
import { input, intOrList, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { assertBetween, assertParameters } from "../arguments.ts";
import { dimsFrom } from "../views.ts";
import { type Affine, standardize } from "./standardize.ts";
import { meanSquare, moments, sampleOf } from "./statistics.ts";

const FLOAT32_EPSILON = 2 ** -23;

const normalizedShape = intOrList.arg("normalizedShape");
const weightArg = tensorType.optional("weight");
const biasArg = tensorType.optional("bias");
const common = { options: { eps: t.number.default(1e-5) }, returns: tensorType, meta: { category: "norm" } };

/** Gives the last dimensions, of `normalizedShape`, a mean of 0 and a variance of 1, then scales and shifts them. */
export const layerNorm = op("layerNorm", { ...common, args: [input, normalizedShape, weightArg, biasArg] }).implement(
  (x, shape, weight, bias, { eps }) => {
    const [dims, affine] = overLast(x, shape, weight, bias);
    return standardize(x, moments(x, dims), dims, affine, eps);
  },
);

/** Divides the last dimensions, of `normalizedShape`, by their root mean square, then scales them. */
export const rmsNorm = op("rmsNorm", {
  ...common,
  args: [input, normalizedShape, weightArg],
  options: { eps: t.nullable(t.number).default(null) },
}).implement((x, shape, weight, { eps }) => {
  const [dims, affine] = overLast(x, shape, weight, null);
  return standardize(x, meanSquare(x, dims), dims, affine, eps ?? FLOAT32_EPSILON);
});

const varianceAround = new Formula(
  (variance: Expr, mean: Expr, centre: Expr): Expr => mean.sub(centre).fma(mean.sub(centre), variance),
);

/** Normalizes each group of channels in each sample of `[batch, channels, ...]`, then scales and shifts each channel. */
export const groupNorm = op("groupNorm", {
  ...common,
  args: [input, t.int.arg("numGroups"), weightArg, biasArg],
}).implement((x, groups, weight, bias, { eps }) => {
  assertFloat({ input: x });
  assertBetween("numGroups", groups, 1);
  const [batch, channels, ...spatial] = x.shape;
  if (x.ndim < 2 || channels % groups !== 0) {
    throw opError(
      `the input must have shape [batch, channels, ...], with channels that divide into ${groups} groups, ` +
        `not ${formatShape(x.shape)}`,
    );
  }
  assertParameters({ weight, bias }, [channels], () => `for an input of shape ${formatShape(x.shape)}`);
  // Channel by channel first: where channels are innermost in memory, a group has too few to fill a vector.
  const source = spatial.length > 0 ? x : x.unsqueeze(2);
  const dims = dimsFrom(2, source.ndim);
  const shape = [batch, groups, channels / groups];
  const pool = (means: Tensor): Tensor =>
    means.reshape(shape).mean({ dim: 2, keepdim: true }).expand(shape).reshape(means.shape);
  const own = moments(source, dims, sampleOf(source, dims));
  const mean = pool(own.mean);
  const variance = pool(map(varianceAround, [own.variance, own.mean, mean]));
  const affine = { weight, bias, shape: [channels, ...dims.map(() => 1)] };
  return standardize(source, { mean, variance }, dims, affine, eps, pool).reshape(x.shape);
});

function overLast(x: Tensor, sizes: number | Shape, weight: Tensor | null, bias: Tensor | null): [number[], Affine] {
  assertFloat({ input: x });
  const given = typeof sizes === "number" ? [sizes] : sizes;
  const shape = x.shape.slice(-given.length);
  if (given.length === 0 || !sameNumbers(shape, given)) {
    throw opError(`the input's shape ${formatShape(x.shape)} does not end in normalizedShape ${formatShape(given)}`);
  }
  assertParameters({ weight, bias }, shape, () => "like normalizedShape");
  return [dimsFrom(x.ndim - shape.length, x.ndim), { weight, bias, shape }];
}
