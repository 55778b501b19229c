import type { Expr } from "@kindling/tensor";
import { formula, is } from "@kindling/tensor/internal";
import type { Cohort } from "../core/cohort.ts";
import type { OptimizerSpec, Params } from "../core/groups.ts";
import { Optimizer } from "../core/optimizer.ts";
import { betas } from "../core/options.ts";
import {
  advanceMoments,
  applyRule,
  biasCorrection,
  COMMON_RULES,
  type CommonOptions,
  correctedRate,
  gradientOf,
} from "./formulas.ts";

export interface RAdamOptions extends CommonOptions {
  /** How slowly the averages of the gradient and of its square move. */
  betas?: readonly [number, number];
  /** Keeps the denominator above zero. */
  eps?: number;
  /** Shrink the parameter itself, as AdamW does, instead of adding to its gradient. */
  decoupledWeightDecay?: boolean;
}

const SPEC: OptimizerSpec<RAdamOptions> = {
  name: "RAdam",
  defaults: { lr: 1e-3, betas: [0.9, 0.999], eps: 1e-8, decoupledWeightDecay: false, weightDecay: 0, maximize: false },
  rules: { ...COMMON_RULES, betas, eps: is.nonNegative, decoupledWeightDecay: is.boolean },
  state: ["exp_avg", "exp_avg_sq"],
  counters: ["step"],
};

/** `1 - x / (e^x - 1)` for x of 0 or more, by its series where the subtraction would lose digits. */
function shortfall(x: Expr): Expr {
  const square = x.mul(x);
  const series = x.mul(0.5).sub(
    square
      .fma(-1 / 30240, 1 / 720)
      .mul(square)
      .neg()
      .add(1 / 12)
      .mul(square),
  );
  return x.lt(0.5).select(series, x.div(x.expm1()).neg().add(1));
}

/**
 * The factor on an adaptive step, or 0 while the average is too short for one. Its length is usually written
 * `limit - 2t * beta^t / (1 - beta^t)`, a difference of numbers near 2000 that float32 cannot compare with 5.
 */
const rectifier = formula("optim.rectifier", (step, decay, limit, offset, span) => {
  const length = shortfall(step.mul(decay)).fma(span, offset);
  const ratio = length
    .sub(4)
    .mul(length.sub(2))
    .mul(limit)
    .div(limit.sub(4).mul(limit.sub(2)).mul(length));
  return length.gt(5).select(ratio.mul(biasCorrection(step, decay.neg())).sqrt(), 0);
});

const descend = formula("optim.radam", (parameter, shrink, rate, mean, square, rectify, eps) =>
  parameter.mul(shrink).sub(mean.mul(rate).mul(rectify.gt(0).select(rectify.div(square.sqrt().add(eps)), 1))),
);

/** Adam that needs no warm-up: it uses plain momentum until the mean square can be trusted. */
export class RAdam extends Optimizer<RAdamOptions> {
  constructor(params: Params<RAdamOptions>, options: RAdamOptions = {}) {
    super(params, options, SPEC);
  }

  protected update(cohort: Cohort, options: Required<RAdamOptions>): void {
    applyRule(SPEC, cohort, options, ({ lr, shrink }) => {
      const [beta1, beta2] = options.betas;
      const step = cohort.countStep();
      const rate = correctedRate(step, Math.log(beta1), lr);
      const decay = -Math.log(beta2);
      const limit = 2 / (1 - beta2) - 1;
      const rectify = rectifier(step, decay, limit, limit - 2 / decay, 2 / decay);
      for (const member of cohort.members) {
        const [mean, square] = advanceMoments(cohort, member, gradientOf(member, options), options.betas);
        cohort.write(member.parameter, descend(member.parameter, shrink, rate, mean, square, rectify, options.eps));
      }
    });
  }
}
