import { arange, type Tensor } from "@kindling/tensor";

/** From `[batch, length, width]` to `[batch, width]`. `mask` is float32 `[batch, length, 1]`, and 0 for padding. */
type Pool = (hidden: Tensor, mask: Tensor) => Tensor;

const count = (weights: Tensor): Tensor => weights.sum(1).clamp({ min: 1e-9 });
const mean: Pool = (hidden, weights) => hidden.mul(weights).sum(1).div(count(weights));
const at = (hidden: Tensor, ranks: Tensor): Tensor =>
  hidden.takeAlongDim(ranks.argmax(1, { keepdim: true }), 1).squeeze(1);

/** The last position whose mask is not 0. */
export const lastToken: Pool = (hidden, mask) =>
  at(hidden, mask.mul(arange(hidden.size(1), { device: hidden.device }).unsqueeze(1)));

/** By sentence-transformers' names, in the order in which it joins them, with the older keys that turn them on. */
export const POOLINGS = {
  cls: { key: "pooling_mode_cls_token", pool: at },
  max: { key: "pooling_mode_max_tokens", pool: (hidden, mask) => hidden.maskedFill(mask.eq(0), -Infinity).max(1)[0] },
  mean: { key: "pooling_mode_mean_tokens", pool: mean },
  mean_sqrt_len_tokens: {
    key: "pooling_mode_mean_sqrt_len_tokens",
    pool: (hidden, mask) => mean(hidden, mask).mul(count(mask).sqrt()),
  },
  weightedmean: {
    key: "pooling_mode_weightedmean_tokens",
    pool: (hidden, mask) => mean(hidden, mask.cumsum(1).mul(mask)),
  },
  lasttoken: { key: "pooling_mode_lasttoken", pool: lastToken },
} satisfies Record<string, { key: string; pool: Pool }>;

/** How the hidden states of a text's tokens become one vector. */
export type Pooling = "cls" | "max" | "mean" | "mean_sqrt_len_tokens" | "weightedmean" | "lasttoken";
