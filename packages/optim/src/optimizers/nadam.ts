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
  flushed,
  gradientOf,
  rootCorrection,
} from "./formulas.ts";

export interface NAdamOptions extends CommonOptions {
  /** How slowly the averages of the gradient and of its square move. */
  betas?: readonly [number, number];
  /** Keeps the denominator above zero. */
  eps?: number;
  /** How fast the momentum rises from half of `betas[0]` to all of it. */
  momentumDecay?: number;
  /** Shrink the parameter itself, as AdamW does, instead of adding to its gradient. */
  decoupledWeightDecay?: boolean;
}

const SPEC: OptimizerSpec<NAdamOptions> = {
  name: "NAdam",
  defaults: {
    lr: 2e-3,
    betas: [0.9, 0.999],
    eps: 1e-8,
    momentumDecay: 4e-3,
    decoupledWeightDecay: false,
    weightDecay: 0,
    maximize: false,
  },
  rules: {
    ...COMMON_RULES,
    betas,
    eps: is.nonNegative,
    momentumDecay: is.nonNegative,
    decoupledWeightDecay: is.boolean,
  },
  state: ["exp_avg", "exp_avg_sq"],
  counters: ["step", "mu_product"],
};

const momentumAt = formula("optim.momentumAt", (step, ahead, logDecay, beta) =>
  step.add(ahead).mul(logDecay).exp().fma(-0.5, 1).mul(beta),
);
const multiply = formula("optim.multiply", (product, mu) => flushed(product.mul(mu)));
const gradRateOf = formula("optim.gradRate", (mu, product, lr) => lr.mul(mu.sub(1)).div(product.sub(1)));
const meanRateOf = formula("optim.meanRate", (nextMu, product, lr) =>
  lr.mul(nextMu).div(product.mul(nextMu).neg().add(1)),
);
const blend = formula("optim.nesterovBlend", (grad, gradRate, mean, meanRate) =>
  grad.fma(gradRate, mean.mul(meanRate)),
);
const descend = formula("optim.nadam", (parameter, shrink, direction, square, correction, eps) =>
  parameter.mul(shrink).sub(direction.div(square.sqrt().fma(correction, eps))),
);

/** Adam with Nesterov momentum. */
export class NAdam extends Optimizer<NAdamOptions> {
  constructor(params: Params<NAdamOptions>, options: NAdamOptions = {}) {
    super(params, options, SPEC);
  }

  protected update(cohort: Cohort, options: Required<NAdamOptions>): void {
    applyRule(SPEC, cohort, options, ({ lr, shrink }) => {
      const { eps, momentumDecay } = options;
      const [beta1, beta2] = options.betas;
      const step = cohort.countStep();
      const [mu, nextMu] = [0, 1].map((ahead) => momentumAt(step, ahead, momentumDecay * Math.log(0.96), beta1));
      const product = cohort.scalar("mu_product", 1);
      cohort.write(product, multiply(product, mu));
      const gradRate = gradRateOf(mu, product, lr);
      const meanRate = meanRateOf(nextMu, product, lr);
      const correction = rootCorrection(step, Math.log(beta2));
      for (const member of cohort.members) {
        const { parameter } = member;
        const grad = gradientOf(member, options);
        const [mean, square] = advanceMoments(cohort, member, grad, options.betas);
        const direction = blend(grad, gradRate, mean, meanRate);
        cohort.write(parameter, descend(parameter, shrink, direction, square, correction, eps));
      }
    });
  }
}
