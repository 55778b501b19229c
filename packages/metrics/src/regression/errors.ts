import type { Tensor } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import type { Measured, MetricDefinition, Pair } from "../core/definition.ts";
import { Metric } from "../core/metric.ts";
import { squeezed } from "../core/numbers.ts";
import { settingsOf } from "../core/options.ts";
import { stateless } from "../core/stateless.ts";
import { columns, type OutputsOption, type PerOutput } from "./outputs.ts";

export interface MeanSquaredErrorOptions<N> extends OutputsOption<N> {
  /** With false it gives the root. */
  readonly squared?: boolean;
}

/** The floor that torchmetrics puts under a denominator. */
const SMALLEST_TARGET = 1.17e-6;

function meanError<Value>(
  kind: string,
  { numOutputs, squared = true }: { numOutputs: number; squared?: boolean },
  errorOf: (preds: Tensor, target: Tensor) => Tensor,
): MetricDefinition<Value> {
  return {
    higherIsBetter: false,
    key: `${kind} error ${numOutputs}`,
    states: { sum: ["sum", numOutputs], count: "count" },
    maxInputs: 2,
    measure(givenPreds: Tensor, givenTarget: Tensor): Measured {
      const [preds, target] = columns(givenPreds, givenTarget, numOutputs);
      return { sum: errorOf(preds, target).sum({ dim: 0 }), count: preds.size(0) };
    },
    finish: ({ sum, count: [count] }) =>
      squeezed(Array.from(sum, (each) => (each / count) ** (squared ? 1 : 0.5))) as Value,
  };
}

const outputs = (options: unknown): { numOutputs: number } =>
  settingsOf(options, { numOutputs: is.whole(1).default(1) });

/** The mean of (preds - target)², or its root. */
export class MeanSquaredError<N extends number = 1> extends Metric<Pair, PerOutput<N>> {
  constructor(options?: MeanSquaredErrorOptions<N>) {
    super("MeanSquaredError", () => {
      const settings = settingsOf(options, {
        squared: is.boolean.default(true),
        numOutputs: is.whole(1).default(1),
      });
      return meanError("squared", settings, (preds, target) => preds.sub(target).square());
    });
  }
}

/** {@link MeanSquaredError} of one batch. */
export const meanSquaredError = /* @__PURE__ */ stateless(MeanSquaredError);

/** The mean of |preds - target|. */
export class MeanAbsoluteError<N extends number = 1> extends Metric<Pair, PerOutput<N>> {
  constructor(options?: OutputsOption<N>) {
    super("MeanAbsoluteError", () =>
      meanError("absolute", outputs(options), (preds, target) => preds.sub(target).abs()),
    );
  }
}

/** {@link MeanAbsoluteError} of one batch. */
export const meanAbsoluteError = /* @__PURE__ */ stateless(MeanAbsoluteError);

/** The mean of |preds - target| / |target|, as a fraction. */
export class MeanAbsolutePercentageError<N extends number = 1> extends Metric<Pair, PerOutput<N>> {
  constructor(options?: OutputsOption<N>) {
    super("MeanAbsolutePercentageError", () =>
      meanError("relative", outputs(options), (preds, target) =>
        preds.sub(target).abs().div(target.abs().maximum(SMALLEST_TARGET)),
      ),
    );
  }
}

/** {@link MeanAbsolutePercentageError} of one batch. */
export const meanAbsolutePercentageError = /* @__PURE__ */ stateless(MeanAbsolutePercentageError);

/** The mean of (log(1 + preds) - log(1 + target))². */
export class MeanSquaredLogError<N extends number = 1> extends Metric<Pair, PerOutput<N>> {
  constructor(options?: OutputsOption<N>) {
    super("MeanSquaredLogError", () =>
      meanError("log", outputs(options), (preds, target) => preds.log1p().sub(target.log1p()).square()),
    );
  }
}

/** {@link MeanSquaredLogError} of one batch. */
export const meanSquaredLogError = /* @__PURE__ */ stateless(MeanSquaredLogError);
