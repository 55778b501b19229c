import { formula, is } from "@kindling/tensor/internal";
import type { Cohort } from "../core/cohort.ts";
import type { OptimizerSpec, Params } from "../core/groups.ts";
import { Optimizer } from "../core/optimizer.ts";
import { addScaled, applyRule, COMMON_RULES, type CommonOptions, flushed, gradientOf } from "./formulas.ts";

export interface SGDOptions extends CommonOptions {
  momentum?: number;
  /** The share of each gradient, after the first, that is left out of the momentum. */
  dampening?: number;
  nesterov?: boolean;
}

const SPEC: OptimizerSpec<SGDOptions> = {
  name: "SGD",
  defaults: { lr: 1e-3, momentum: 0, dampening: 0, nesterov: false, weightDecay: 0, maximize: false },
  rules: { ...COMMON_RULES, momentum: is.nonNegative, dampening: is.finite, nesterov: is.boolean },
  conflict: ({ nesterov, momentum, dampening }) =>
    nesterov && (momentum === 0 || dampening !== 0) ? "nesterov needs a momentum above 0 and no dampening" : undefined,
  optionalState: ["momentum_buffer"],
};

const gradWeight = formula("optim.gradWeight", (step, undamped) => step.le(1).select(1, undamped));
const accelerate = formula("optim.accelerate", (velocity, momentum, grad, weight) =>
  flushed(velocity.fma(momentum, grad.mul(weight))),
);

/** Stochastic gradient descent, optionally with momentum. */
export class SGD extends Optimizer<SGDOptions> {
  constructor(params: Params<SGDOptions>, options: SGDOptions = {}) {
    super(params, options, SPEC);
  }

  protected update(cohort: Cohort, options: Required<SGDOptions>): void {
    applyRule(SPEC, cohort, options, ({ minusLr }) => {
      const { momentum, dampening, nesterov } = options;
      if (momentum === 0) {
        for (const member of cohort.members) {
          cohort.write(member.parameter, addScaled(member.parameter, gradientOf(member, options), minusLr));
        }
        return;
      }
      const step = cohort.countStep();
      const weight = dampening === 0 ? 1 : gradWeight(step, 1 - dampening);
      for (const member of cohort.members) {
        const grad = gradientOf(member, options);
        const velocity = member.state("momentum_buffer");
        cohort.write(velocity, accelerate(velocity, momentum, grad, weight));
        const direction = nesterov ? addScaled(grad, velocity, momentum) : velocity;
        cohort.write(member.parameter, addScaled(member.parameter, direction, minusLr));
      }
    });
  }
}
