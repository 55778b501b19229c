import { formula, is } from "@kindling/tensor/internal";
import type { Cohort } from "../core/cohort.ts";
import type { OptimizerSpec, Params } from "../core/groups.ts";
import { Optimizer } from "../core/optimizer.ts";
import { applyRule, COMMON_RULES, type CommonOptions, descendByRoot, gradientOf } from "./formulas.ts";

export interface AdagradOptions extends CommonOptions {
  /** Step `t` uses `lr / (1 + (t - 1) * lrDecay)`. */
  lrDecay?: number;
  initialAccumulatorValue?: number;
  /** Keeps the denominator above zero. */
  eps?: number;
}

const SPEC: OptimizerSpec<AdagradOptions> = {
  name: "Adagrad",
  defaults: { lr: 1e-2, lrDecay: 0, initialAccumulatorValue: 0, eps: 1e-10, weightDecay: 0, maximize: false },
  rules: { ...COMMON_RULES, lrDecay: is.nonNegative, initialAccumulatorValue: is.nonNegative, eps: is.nonNegative },
  state: ["sum"],
  counters: ["step"],
};

const decayedRate = formula("optim.decayedRate", (step, lr, decay) => lr.div(step.sub(1).fma(decay, 1)));
const addSquare = formula("optim.addSquare", (sum, grad) => grad.fma(grad, sum));

/** Divides each gradient by the root of the sum of all its squares so far. */
export class Adagrad extends Optimizer<AdagradOptions> {
  constructor(params: Params<AdagradOptions>, options: AdagradOptions = {}) {
    super(params, options, SPEC);
  }

  protected update(cohort: Cohort, options: Required<AdagradOptions>): void {
    applyRule(SPEC, cohort, options, ({ lr }) => {
      const { lrDecay, initialAccumulatorValue, eps } = options;
      const rate = decayedRate(cohort.countStep(), lr, lrDecay);
      for (const member of cohort.members) {
        const grad = gradientOf(member, options);
        const sum = member.state("sum", initialAccumulatorValue);
        cohort.write(sum, addSquare(sum, grad));
        cohort.write(member.parameter, descendByRoot(member.parameter, rate, grad, sum, eps));
      }
    });
  }
}
