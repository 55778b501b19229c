import { formula, is } from "@kindling/tensor/internal";
import type { Cohort } from "../core/cohort.ts";
import type { OptimizerSpec, Params } from "../core/groups.ts";
import { Optimizer } from "../core/optimizer.ts";
import { addScaled, applyRule, averageSquare, COMMON_RULES, type CommonOptions, gradientOf } from "./formulas.ts";

export interface AdadeltaOptions extends CommonOptions {
  /** How slowly the averages move. */
  rho?: number;
  /** Keeps the denominator above zero. */
  eps?: number;
}

const SPEC: OptimizerSpec<AdadeltaOptions> = {
  name: "Adadelta",
  defaults: { lr: 1, rho: 0.9, eps: 1e-6, weightDecay: 0, maximize: false },
  rules: { ...COMMON_RULES, rho: is.fraction, eps: is.nonNegative },
  state: ["square_avg", "acc_delta"],
};

const deltaOf = formula("optim.adadelta", (grad, square, deltaSquare, eps) =>
  deltaSquare.add(eps).sqrt().div(square.add(eps).sqrt()).mul(grad),
);

/** Scales each gradient by the ratio of recent updates to recent gradients. */
export class Adadelta extends Optimizer<AdadeltaOptions> {
  constructor(params: Params<AdadeltaOptions>, options: AdadeltaOptions = {}) {
    super(params, options, SPEC);
  }

  protected update(cohort: Cohort, options: Required<AdadeltaOptions>): void {
    applyRule(SPEC, cohort, options, ({ minusLr }) => {
      const { rho, eps } = options;
      for (const member of cohort.members) {
        const grad = gradientOf(member, options);
        const square = member.state("square_avg");
        const deltaSquare = member.state("acc_delta");
        cohort.write(square, averageSquare(square, grad, rho, 1 - rho));
        const delta = deltaOf(grad, square, deltaSquare, eps);
        cohort.write(deltaSquare, averageSquare(deltaSquare, delta, rho, 1 - rho));
        cohort.write(member.parameter, addScaled(member.parameter, delta, minusLr));
      }
    });
  }
}
