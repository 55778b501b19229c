import { onesLike, type Tensor, where } from "@kindling/tensor";
import { is, show } from "@kindling/tensor/internal";
import { checkedLabels } from "./classification/task.ts";
import type { Measured, MetricDefinition } from "./core/definition.ts";
import { Metric } from "./core/metric.ts";
import { orNull, settingsOf } from "./core/options.ts";
import { stateless } from "./core/stateless.ts";

export interface PerplexityOptions {
  /** Positions with this target, such as padding, are left out. */
  readonly ignoreIndex?: number | null;
}

function meanLogLikelihood(options: unknown): MetricDefinition<number> {
  const { ignoreIndex } = settingsOf(options, { ignoreIndex: orNull(is.integer) });
  return {
    higherIsBetter: false,
    key: `perplexity ${ignoreIndex}`,
    states: { logLikelihood: "sum", count: "count" },
    checks: { badTarget: "a target is {}, which is neither in the vocabulary nor ignoreIndex." },
    maxInputs: 2,
    measure(logits: Tensor, target: Tensor): Measured {
      if (logits.dtype !== "float32" || logits.ndim === 0 || logits.shape.slice(0, -1).join() !== target.shape.join()) {
        throw new RangeError(
          `a target of shape ${show(target.shape)} needs float32 logits with the vocabulary as one more, last, ` +
            `dimension, not ${logits.dtype} ${show(logits.shape)}`,
        );
      }
      const kept = ignoreIndex === null ? onesLike(target, { dtype: "bool" }) : target.ne(ignoreIndex);
      const [tokens, bad] = checkedLabels(target, kept, logits.size(-1));
      const shifted = logits.sub(logits.amax({ dim: -1, keepdim: true }));
      const chosen = shifted.gather(-1, tokens.unsqueeze(-1)).squeeze({ dim: -1 });
      const logLikelihoods = chosen.sub(shifted.exp().sum({ dim: -1 }).log());
      return { logLikelihood: where(kept, logLikelihoods, 0).sum(), count: kept.sum(), badTarget: [bad, target] };
    },
    finish: ({ logLikelihood: [sum], count: [count] }) => Math.exp(-sum / count),
  };
}

/** The exponential of the mean cross-entropy of logits of shape [..., vocabulary]. */
export class Perplexity extends Metric {
  constructor(options?: PerplexityOptions) {
    super("Perplexity", () => meanLogLikelihood(options));
  }
}

/** {@link Perplexity} of one batch. */
export const perplexity = /* @__PURE__ */ stateless(Perplexity);
