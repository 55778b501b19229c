import type { Expr, Tensor } from "@kindling/tensor";
import { type DataNumber, formula, is, remembered } from "@kindling/tensor/internal";
import type { Cohort, Member } from "../core/cohort.ts";
import type { OptimizerOptions } from "../core/groups.ts";

/** The options that every built-in optimizer has. */
export interface CommonOptions extends OptimizerOptions {
  /** Pulls parameters toward zero. */
  weightDecay?: number;
  /** Climb the gradient instead of descending it. */
  maximize?: boolean;
}

export const COMMON_RULES = { lr: is.nonNegative, weightDecay: is.nonNegative, maximize: is.boolean };

const SMALLEST_NORMAL = 2 ** -126;

/** A moment whose gradient stays zero decays into denormal numbers, which are very slow on x86. */
export function flushed(moment: Expr): Expr {
  return moment.abs().lt(SMALLEST_NORMAL).select(0, moment);
}

/** The moving average of `x`. `rate` is 1 - beta from the host, since float32 would round beta too coarsely. */
export const average = formula("optim.average", (mean, x, rate) => flushed(x.sub(mean).fma(rate, mean)));

/** The moving average of the square of `x`. */
export const averageSquare = formula("optim.averageSquare", (mean, x, beta, rate) =>
  flushed(x.mul(rate).fma(x, mean.mul(beta))),
);

/** `x + weight * y`. */
export const addScaled = formula("optim.addScaled", (x, y, weight) => y.fma(weight, x));

/** A step along the gradient, divided by the root of `square`. */
export const descendByRoot = formula("optim.descendByRoot", (parameter, rate, grad, square, eps) =>
  parameter.sub(grad.div(square.sqrt().add(eps)).mul(rate)),
);

/** 1 - beta^step, from `Math.log(beta)`. Subtracting in float32 would lose most digits in the first steps. */
export function biasCorrection(step: Expr, logBeta: Expr): Expr {
  return step.mul(logBeta).expm1().neg();
}

/** `lr / (1 - beta^step)`. */
export const correctedRate = formula("optim.correctedRate", (step, logBeta, lr) =>
  lr.div(biasCorrection(step, logBeta)),
);

/** `1 / sqrt(1 - beta^step)`. */
export const rootCorrection = formula("optim.rootCorrection", (step, logBeta) =>
  biasCorrection(step, logBeta).sqrt().reciprocal(),
);

const penalized = formula("optim.penalized", (grad, sign, parameter, decay) => parameter.fma(decay, grad.mul(sign)));

type DecayOptions = Required<CommonOptions> & { readonly decoupledWeightDecay?: boolean };

/** The gradient to descend: with the sign that `maximize` asks for, and with weight decay unless it is decoupled. */
export function gradientOf({ parameter, grad }: Member, options: DecayOptions): Tensor {
  const { weightDecay, maximize, decoupledWeightDecay } = options;
  if (weightDecay === 0 || decoupledWeightDecay) return maximize ? grad.neg() : grad;
  return penalized(grad, maximize ? -1 : 1, parameter, weightDecay);
}

/** What follows from the learning rate. These are data, so that an update is remembered under a scheduler too. */
export interface Rates {
  readonly lr: DataNumber;
  readonly minusLr: DataNumber;
  /** What decoupled weight decay multiplies a parameter by. */
  readonly shrink: DataNumber;
}

/**
 * Runs a built-in rule, or repeats what it recorded in the steps before. So `rule` must be the same for the same
 * `spec`, and must take the learning rate only from its argument.
 */
export function applyRule(
  spec: { readonly defaults: object },
  cohort: Cohort,
  options: DecayOptions,
  rule: (rates: Rates) => void,
): void {
  const { lr: rate, weightDecay, decoupledWeightDecay } = options;
  const settings = Object.keys(spec.defaults).map((name) => name === "lr" || Reflect.get(options, name));
  const factor = decoupledWeightDecay ? 1 - rate * weightDecay : 1;
  const numbers = [rate, -rate, factor].map((value): DataNumber => ({ value, type: "f32" }));
  const [lr, minusLr, shrink] = numbers;
  remembered(spec, [cohort.list(), settings, decoupledWeightDecay], () => rule({ lr, minusLr, shrink }), numbers);
}

/** Moves Adam's two averages, of the gradient and of its square, and returns them. */
export function advanceMoments(
  cohort: Cohort,
  member: Member,
  grad: Tensor,
  [beta1, beta2]: readonly [number, number],
): [mean: Tensor, square: Tensor] {
  const mean = member.state("exp_avg");
  const square = member.state("exp_avg_sq");
  return [
    cohort.write(mean, average(mean, grad, 1 - beta1)),
    cohort.write(square, averageSquare(square, grad, beta2, 1 - beta2)),
  ];
}
