import { t } from "@kindling/dispatch";
import { formatShape, opError } from "../../../core/errors.ts";
import { broadcastsTo } from "../../../core/shape.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { input, op } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { assertBetween } from "../arguments.ts";
import { asLoss, reduced, reduction, target } from "./reduction.ts";

const paired = { ...asLoss, args: [input, target], options: { reduction } } as const;

/** The squared error. */
export const mseLoss = op("mseLoss", paired).implement((x, truth, options) =>
  reduced(errorsOf(x, truth).square(), options.reduction),
);

/** The absolute error. */
export const l1Loss = op("l1Loss", paired).implement((x, truth, options) =>
  reduced(errorsOf(x, truth).abs(), options.reduction),
);

/** Half the squared error up to `delta`, and a straight line from there on. */
export const huberLoss = op("huberLoss", { ...paired, options: { reduction, delta: t.number.default(1) } }).implement(
  (x, truth, { reduction: how, delta }) => {
    if (!(delta > 0)) throw opError(`delta must be positive, not ${delta}`, RangeError);
    return reduced(huber(errorsOf(x, truth), delta), how);
  },
);

/** The absolute error, rounded off within `beta` of 0. */
export const smoothL1Loss = op("smoothL1Loss", {
  ...paired,
  options: { reduction, beta: t.number.default(1) },
}).implement((x, truth, { reduction: how, beta }) => {
  assertBetween("beta", beta, 0);
  const errors = errorsOf(x, truth);
  return reduced(beta === 0 ? errors.abs() : huber(errors, beta).div(beta), how);
});

/** The Kullback-Leibler divergence of the target from log-probabilities. `"batchmean"` is its usual definition. */
export const klDiv = op("klDiv", {
  ...paired,
  options: {
    reduction: t.literal("mean", "batchmean", "sum", "none").default("mean"),
    logTarget: t.boolean.default(false),
  },
}).implement((x, truth, { reduction: how, logTarget }) => {
  assertPaired(x, truth);
  const losses = logTarget ? truth.exp().mul(truth.sub(x)) : truth.mul(truth.maskedFill(truth.eq(0), 1).log().sub(x));
  return how === "batchmean" ? losses.sum().div(x.shape[0] ?? 1) : reduced(losses, how);
});

function huber(errors: Tensor, delta: number): Tensor {
  const slope = errors.clamp({ min: -delta, max: delta });
  return slope.mul(errors.sub(slope, { alpha: 0.5 }));
}

function errorsOf(x: Tensor, truth: Tensor): Tensor {
  assertPaired(x, truth);
  return x.sub(truth);
}

/** Shapes like `[n, 1]` and `[n]` broadcast, but the loss would compare every prediction with every target. */
function assertPaired(x: Tensor, truth: Tensor): void {
  assertFloat({ input: x, target: truth });
  if (broadcastsTo(truth.shape, x.shape) || broadcastsTo(x.shape, truth.shape)) return;
  throw opError(
    `the input has shape ${formatShape(x.shape)}, but the target has ${formatShape(truth.shape)}. ` +
      "Give them one shape, for example with squeeze() or expand().",
  );
}
