import { stack, type Tensor } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import type { Measured, MetricDefinition, Pair, Totals } from "../core/definition.ts";
import { Metric } from "../core/metric.ts";
import { rowsOf, total, weightedMean } from "../core/numbers.ts";
import { choice, settingsOf } from "../core/options.ts";
import { stateless } from "../core/stateless.ts";
import { columns, outputsOf } from "./outputs.ts";

/** How several outputs' scores are combined: their mean, not at all, or weighted by each target's variance. */
export type Multioutput = "uniform_average" | "raw_values" | "variance_weighted";

export interface ExplainedVarianceOptions<O> {
  /** How the columns of inputs of shape [N, outputs] are combined; `"uniform_average"` by default. */
  readonly multioutput?: O;
}

export interface R2ScoreOptions<O> extends ExplainedVarianceOptions<O> {
  /** The number of regressors, for the adjusted R²; 0 by default. */
  readonly adjusted?: number;
}

type Combined<O> = O extends "raw_values" ? number[] : number;

/** 1 minus the share of the target's variance that is left. With `countsBias`, a constant error is left too. */
function explained<Value>(options: unknown, countsBias: boolean): MetricDefinition<Value> {
  const rules = { multioutput: choice("uniform_average", "raw_values", "variance_weighted") };
  const { multioutput, adjusted } = countsBias
    ? settingsOf(options, { ...rules, adjusted: is.whole(0).default(0) })
    : { ...settingsOf(options, rules), adjusted: 0 };
  return {
    higherIsBetter: true,
    key: "target and error moments",
    states: { moments: ["moments", 2] },
    maxInputs: 2,
    measure(givenPreds: Tensor, givenTarget: Tensor): Measured {
      const [preds, target] = columns(givenPreds, givenTarget, outputsOf(givenPreds));
      return { moments: stack([target, target.sub(preds)], { dim: -1 }) };
    },
    finish({ moments }: Totals): Value {
      const [count] = moments;
      if (countsBias && count < 2) throw new RangeError(`it needs at least two samples, not ${count}`);
      const canAdjust = adjusted < count - 1;
      if (adjusted > 0 && !canAdjust)
        console.warn(`kindling: ${count} samples are too few to adjust R² for ${adjusted} regressors.`);
      const penalty = canAdjust ? (count - 1) / (count - 1 - adjusted) : 1;
      const rows = rowsOf(moments, 7);
      const spreads = rows.map(([, , , targetSquares]) => targetSquares);
      const scores = rows.map(([, , meanError, , , , errorSquares], i) => {
        const left = errorSquares + (countsBias ? count * meanError ** 2 : 0);
        return count === 0 ? NaN : 1 - penalty * (spreads[i] === 0 ? Math.sign(left) : left / spreads[i]);
      });
      if (multioutput === "raw_values") return scores as Value;
      const uniform = total(scores) / scores.length;
      return (
        multioutput === "uniform_average" || Number.isNaN(uniform) ? uniform : weightedMean(scores, spreads, uniform)
      ) as Value;
    },
  };
}

/** The coefficient of determination. For a constant target it is 1 if every prediction is right, and otherwise 0. */
export class R2Score<O extends Multioutput = "uniform_average"> extends Metric<Pair, Combined<O>> {
  constructor(options?: R2ScoreOptions<O>) {
    super("R2Score", () => explained(options, true));
  }
}

/** {@link R2Score} of one batch. */
export const r2Score = /* @__PURE__ */ stateless(R2Score);

/** 1 - var(target - preds) / var(target). */
export class ExplainedVariance<O extends Multioutput = "uniform_average"> extends Metric<Pair, Combined<O>> {
  constructor(options?: ExplainedVarianceOptions<O>) {
    super("ExplainedVariance", () => explained(options, false));
  }
}

/** {@link ExplainedVariance} of one batch. */
export const explainedVariance = /* @__PURE__ */ stateless(ExplainedVariance);
