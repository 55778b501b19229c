import { formula, is } from "@kindling/tensor/internal";
import type { Cohort } from "../core/cohort.ts";
import type { OptimizerSpec, Params } from "../core/groups.ts";
import { Optimizer } from "../core/optimizer.ts";
import {
  addScaled,
  applyRule,
  average,
  averageSquare,
  COMMON_RULES,
  type CommonOptions,
  descendByRoot,
  flushed,
  gradientOf,
} from "./formulas.ts";

export interface RMSpropOptions extends CommonOptions {
  /** How slowly the averages move. */
  alpha?: number;
  /** Keeps the denominator above zero. */
  eps?: number;
  momentum?: number;
  /** Divide by the gradient's standard deviation instead. */
  centered?: boolean;
}

const SPEC: OptimizerSpec<RMSpropOptions> = {
  name: "RMSprop",
  defaults: { lr: 1e-2, alpha: 0.99, eps: 1e-8, momentum: 0, centered: false, weightDecay: 0, maximize: false },
  rules: { ...COMMON_RULES, alpha: is.fraction, eps: is.nonNegative, momentum: is.nonNegative, centered: is.boolean },
  state: ["square_avg"],
  optionalState: ["grad_avg", "momentum_buffer"],
};

// Rounding can take the variance of a steady gradient below zero.
const varianceOf = formula("optim.variance", (square, mean) => square.sub(mean.mul(mean)).max(0));
const accelerate = formula("optim.rmspropMomentum", (velocity, momentum, grad, square, eps) =>
  flushed(velocity.fma(momentum, grad.div(square.sqrt().add(eps)))),
);

/** Divides each gradient by the root of its recent mean square. */
export class RMSprop extends Optimizer<RMSpropOptions> {
  constructor(params: Params<RMSpropOptions>, options: RMSpropOptions = {}) {
    super(params, options, SPEC);
  }

  protected update(cohort: Cohort, options: Required<RMSpropOptions>): void {
    applyRule(SPEC, cohort, options, ({ lr, minusLr }) => {
      const { alpha, eps, momentum, centered } = options;
      for (const member of cohort.members) {
        const { parameter } = member;
        const grad = gradientOf(member, options);
        let spread = member.state("square_avg");
        cohort.write(spread, averageSquare(spread, grad, alpha, 1 - alpha));
        if (centered) {
          const mean = member.state("grad_avg");
          spread = varianceOf(spread, cohort.write(mean, average(mean, grad, 1 - alpha)));
        }
        if (momentum === 0) cohort.write(parameter, descendByRoot(parameter, lr, grad, spread, eps));
        else {
          const velocity = member.state("momentum_buffer");
          cohort.write(velocity, accelerate(velocity, momentum, grad, spread, eps));
          cohort.write(parameter, addScaled(parameter, velocity, minusLr));
        }
      }
    });
  }
}
