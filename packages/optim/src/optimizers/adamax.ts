import { formula, is } from "@kindling/tensor/internal";
import type { Cohort } from "../core/cohort.ts";
import type { OptimizerSpec, Params } from "../core/groups.ts";
import { Optimizer } from "../core/optimizer.ts";
import { betas } from "../core/options.ts";
import {
  applyRule,
  average,
  COMMON_RULES,
  type CommonOptions,
  correctedRate,
  flushed,
  gradientOf,
} from "./formulas.ts";

export interface AdamaxOptions extends CommonOptions {
  /** How slowly the average of the gradient and its maximum move. */
  betas?: readonly [number, number];
  /** Keeps the denominator above zero. */
  eps?: number;
}

const SPEC: OptimizerSpec<AdamaxOptions> = {
  name: "Adamax",
  defaults: { lr: 2e-3, betas: [0.9, 0.999], eps: 1e-8, weightDecay: 0, maximize: false },
  rules: { ...COMMON_RULES, betas, eps: is.nonNegative },
  state: ["exp_avg", "exp_inf"],
  counters: ["step"],
};

const decayedMax = formula("optim.decayedMax", (peak, beta, grad, eps) =>
  flushed(peak.mul(beta)).max(grad.abs().add(eps)),
);
const descend = formula("optim.adamax", (parameter, rate, mean, peak) => parameter.sub(mean.div(peak).mul(rate)));

/** Adam with a decaying maximum in place of the mean square. */
export class Adamax extends Optimizer<AdamaxOptions> {
  constructor(params: Params<AdamaxOptions>, options: AdamaxOptions = {}) {
    super(params, options, SPEC);
  }

  protected update(cohort: Cohort, options: Required<AdamaxOptions>): void {
    applyRule(SPEC, cohort, options, ({ lr }) => {
      const [beta1, beta2] = options.betas;
      const rate = correctedRate(cohort.countStep(), Math.log(beta1), lr);
      for (const member of cohort.members) {
        const grad = gradientOf(member, options);
        const mean = member.state("exp_avg");
        const peak = member.state("exp_inf");
        cohort.write(mean, average(mean, grad, 1 - beta1));
        cohort.write(peak, decayedMax(peak, beta2, grad, options.eps));
        cohort.write(member.parameter, descend(member.parameter, rate, mean, peak));
      }
    });
  }
}
