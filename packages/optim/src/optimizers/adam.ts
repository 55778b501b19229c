import { formula, is } from "@kindling/tensor/internal";
import type { Cohort } from "../core/cohort.ts";
import type { OptimizerSpec, Params } from "../core/groups.ts";
import { Optimizer } from "../core/optimizer.ts";
import { betas } from "../core/options.ts";
import {
  advanceMoments,
  applyRule,
  COMMON_RULES,
  type CommonOptions,
  correctedRate,
  gradientOf,
  rootCorrection,
} from "./formulas.ts";

export interface AdamWOptions extends CommonOptions {
  /** How slowly the averages of the gradient and of its square move. */
  betas?: readonly [number, number];
  /** Keeps the denominator above zero. */
  eps?: number;
  /** Divide by the largest mean square so far. */
  amsgrad?: boolean;
}

export interface AdamOptions extends AdamWOptions {
  /** Shrink the parameter itself, as AdamW does, instead of adding to its gradient. */
  decoupledWeightDecay?: boolean;
}

const ADAM_W: OptimizerSpec<AdamWOptions> = {
  name: "AdamW",
  defaults: { lr: 1e-3, betas: [0.9, 0.999], eps: 1e-8, weightDecay: 1e-2, amsgrad: false, maximize: false },
  rules: { ...COMMON_RULES, betas, eps: is.nonNegative, amsgrad: is.boolean },
  state: ["exp_avg", "exp_avg_sq"],
  optionalState: ["max_exp_avg_sq"],
  counters: ["step"],
};

const ADAM: OptimizerSpec<AdamOptions> = {
  ...ADAM_W,
  name: "Adam",
  defaults: { ...ADAM_W.defaults, weightDecay: 0, decoupledWeightDecay: false },
  rules: { ...ADAM_W.rules, decoupledWeightDecay: is.boolean },
};

/** Descends the gradient's moving average, divided by the root of its mean square. */
export class Adam extends Optimizer<AdamOptions> {
  constructor(params: Params<AdamOptions>, options: AdamOptions = {}) {
    super(params, options, ADAM);
  }

  protected update(cohort: Cohort, options: Required<AdamOptions>): void {
    adam(cohort, options);
  }
}

/** Adam whose weight decay, 0.01 by default, shrinks the parameters themselves. */
export class AdamW extends Optimizer<AdamWOptions> {
  constructor(params: Params<AdamWOptions>, options: AdamWOptions = {}) {
    super(params, options, ADAM_W);
  }

  protected update(cohort: Cohort, options: Required<AdamWOptions>): void {
    adam(cohort, { ...options, decoupledWeightDecay: true });
  }
}

const descend = formula("optim.adam", (parameter, shrink, rate, mean, square, correction, eps) =>
  parameter.mul(shrink).sub(mean.mul(rate).div(square.sqrt().fma(correction, eps))),
);

function adam(cohort: Cohort, options: Required<AdamOptions>): void {
  applyRule(ADAM_W, cohort, options, ({ lr, shrink }) => {
    const [beta1, beta2] = options.betas;
    const step = cohort.countStep();
    const rate = correctedRate(step, Math.log(beta1), lr);
    const correction = rootCorrection(step, Math.log(beta2));
    for (const member of cohort.members) {
      const [mean, latest] = advanceMoments(cohort, member, gradientOf(member, options), options.betas);
      const peak = options.amsgrad ? member.state("max_exp_avg_sq") : null;
      const square = peak ? cohort.write(peak, peak.maximum(latest)) : latest;
      cohort.write(member.parameter, descend(member.parameter, shrink, rate, mean, square, correction, options.eps));
    }
  });
}
