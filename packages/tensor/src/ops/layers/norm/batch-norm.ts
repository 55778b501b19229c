import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { Formula, map } from "../../../primitives/map.ts";
import { input, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { assertParameters } from "../arguments.ts";
import { axesOf, dimsFrom, strided, UNIT } from "../views.ts";
import { standardize } from "./standardize.ts";
import { countOver, moments, sampleOf } from "./statistics.ts";

const blend = new Formula(
  (old: Expr, kept: Expr, fresh: Expr, taken: Expr): Expr => old.mul(kept).add(fresh.mul(taken)),
);

const statistic = t.nullable(tensorType);

/**
 * Normalizes each channel of `[batch, channels, ...]`. In training it uses the batch's own mean and variance, and
 * assigns the running ones their next values; otherwise it uses the running ones.
 */
export const batchNorm = op("batchNorm", {
  args: [
    input,
    statistic.arg("runningMean"),
    statistic.arg("runningVar"),
    tensorType.optional("weight"),
    tensorType.optional("bias"),
  ],
  options: { training: t.boolean.default(false), momentum: t.number.default(0.1), eps: t.number.default(1e-5) },
  returns: tensorType,
  meta: { category: "norm" },
}).implement((x, runningMean, runningVar, weight, bias, { training, momentum, eps }) => {
  assertFloat({ input: x });
  if (x.ndim < 2) throw opError(`the input must have shape [batch, channels, ...], not ${formatShape(x.shape)}`);
  const forInput = (): string => `for an input of shape ${formatShape(x.shape)}`;
  assertParameters({ runningMean, runningVar, weight, bias }, [x.shape[1]], forInput);
  const affine = { weight, bias, shape: x.shape.map((size, dim) => (dim === 1 ? size : 1)) };

  if (!training) {
    if (!runningMean || !runningVar) throw opError("runningMean and runningVar are needed unless training is true");
    const running = { mean: perChannel(runningMean, x), variance: perChannel(runningVar, x) };
    return standardize(x, running, null, affine, eps);
  }

  if (!runningMean !== !runningVar) throw opError("give both runningMean and runningVar, or neither");
  const dims = [0, ...dimsFrom(2, x.ndim)];
  const count = countOver(x.shape, dims);
  if (count === 1) {
    throw opError(
      `training needs more than one value for each channel, but the input has shape ${formatShape(x.shape)}. ` +
        "Use eval() to predict, or dropLast to avoid a last batch of one.",
    );
  }
  const batch = moments(x, dims, sampleOf(x, dims));
  const result = standardize(x, batch, dims, affine, eps);
  if (runningMean && runningVar && count > 0) {
    track(runningMean, 1 - momentum, batch.mean, momentum);
    track(runningVar, 1 - momentum, batch.variance, (momentum * count) / (count - 1));
  }
  return result;
});

function perChannel(values: Tensor, { shape }: Tensor): Tensor {
  return strided(values, shape.map(() => UNIT).with(1, axesOf(values)[0]));
}

function track(running: Tensor, kept: number, fresh: Tensor, taken: number): void {
  running.assign(map(blend, [running, kept, strided(fresh, [axesOf(fresh)[1]]), taken]));
}
