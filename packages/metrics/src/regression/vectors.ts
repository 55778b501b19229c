import { type Tensor, where } from "@kindling/tensor";
import { is, show } from "@kindling/tensor/internal";
import { assertSameShape, type Pair } from "../core/definition.ts";
import { Metric } from "../core/metric.ts";
import { choice, settingsOf } from "../core/options.ts";
import { perSample, type Reduced } from "../core/per-sample.ts";
import { stateless } from "../core/stateless.ts";

type RowReduction = "sum" | "mean" | "none";

export interface CosineSimilarityOptions<R> {
  /** How the rows are combined; `"sum"` by default, as in torchmetrics. */
  readonly reduction?: R;
}

export interface KLDivergenceOptions<R> {
  /** Whether the inputs are log-probabilities. Otherwise each row is scaled to a sum of 1. */
  readonly logProb?: boolean;
  /** How the rows are combined; `"mean"` by default. */
  readonly reduction?: R;
}

function assertRows(preds: Tensor, target: Tensor): void {
  assertSameShape(preds, target, "both inputs");
  if (preds.ndim !== 2) throw new RangeError(`inputs must have shape [N, D], not ${show(preds.shape)}`);
}

/** The cosine of the angle between matching rows. */
export class CosineSimilarity<R extends RowReduction = "sum"> extends Metric<Pair, Reduced<R>> {
  constructor(options?: CosineSimilarityOptions<R>) {
    super("CosineSimilarity", () => {
      const { reduction } = settingsOf(options, { reduction: choice("sum", "mean", "none") });
      const length = (rows: Tensor): Tensor => rows.square().sum({ dim: 1 }).sqrt();
      const cosines = (preds: Tensor, target: Tensor): Tensor => {
        assertRows(preds, target);
        return preds
          .mul(target)
          .sum({ dim: 1 })
          .div(length(preds).mul(length(target)));
      };
      return { ...perSample(reduction, cosines), higherIsBetter: true, key: `cosine ${reduction === "none"}` };
    });
  }
}

/** {@link CosineSimilarity} of one batch. */
export const cosineSimilarity = /* @__PURE__ */ stateless(CosineSimilarity);

/** The Kullback-Leibler divergence of each row of `p` from that of `q`, in nats: `update(p, q)`. */
export class KLDivergence<R extends RowReduction = "mean"> extends Metric<Pair, Reduced<R>> {
  constructor(options?: KLDivergenceOptions<R>) {
    super("KLDivergence", () => {
      const { logProb, reduction } = settingsOf(options, {
        logProb: is.boolean.default(false),
        reduction: choice("mean", "sum", "none"),
      });
      const divergences = (first: Tensor, second: Tensor): Tensor => {
        assertRows(first, second);
        const [p, q] = [first, second].map((rows) => (logProb ? rows : rows.div(rows.sum({ dim: 1, keepdim: true }))));
        const [weight, logRatio] = logProb ? [p.exp(), p.sub(q)] : [p, p.div(q).log()];
        return where(weight.eq(0), 0, weight.mul(logRatio)).sum({ dim: 1 });
      };
      return {
        ...perSample(reduction, divergences),
        higherIsBetter: false,
        key: `kl ${logProb} ${reduction === "none"}`,
      };
    });
  }
}

/** {@link KLDivergence} of one batch. */
export const klDivergence = /* @__PURE__ */ stateless(KLDivergence);
