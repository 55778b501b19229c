import type { UnaryModule } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import { Attention, type AttentionInputs, type AttentionSettings } from "./attention.ts";
import { FeedForward, type FeedForwardSettings } from "./feed-forward.ts";
import { Named, type Names } from "./named.ts";

type Block = "attention" | "crossAttention" | "feedForward";

export interface LayerSettings {
  readonly names: Names<Block | `${Block}Norm`>;
  readonly norm: () => UnaryModule;
  /** Whether a block's input is normalised, and not its sum with the output. */
  readonly normFirst: boolean;
  readonly attention: AttentionSettings;
  readonly crossAttention?: AttentionSettings;
  readonly feedForward: FeedForwardSettings;
}

/** Attention, perhaps attention to an encoder, and a feed-forward block, each with a residual connection and a norm. */
export class TransformerLayer extends Named {
  attention: Attention;
  attentionNorm: UnaryModule;
  crossAttention: Attention | null;
  crossAttentionNorm: UnaryModule | null;
  feedForward: FeedForward;
  feedForwardNorm: UnaryModule;
  readonly normFirst: boolean;

  constructor({ names, norm, normFirst, attention, crossAttention, feedForward }: LayerSettings) {
    super(names);
    this.attention = new Attention(attention);
    this.attentionNorm = norm();
    this.crossAttention = crossAttention ? new Attention(crossAttention) : null;
    this.crossAttentionNorm = crossAttention ? norm() : null;
    this.feedForward = new FeedForward(feedForward);
    this.feedForwardNorm = norm();
    this.normFirst = normFirst;
  }

  forward(input: Tensor, own: AttentionInputs, cross: AttentionInputs = {}): Tensor {
    const { attention, crossAttention, crossAttentionNorm, feedForward, normFirst } = this;
    const residual = (x: Tensor, norm: UnaryModule, block: (x: Tensor) => Tensor): Tensor =>
      normFirst ? x.add(block(norm.forward(x))) : norm.forward(x.add(block(x)));
    let hidden = residual(input, this.attentionNorm, (x) => attention.forward(x, own));
    if (crossAttention && crossAttentionNorm) {
      hidden = residual(hidden, crossAttentionNorm, (x) => crossAttention.forward(x, cross));
    }
    return residual(hidden, this.feedForwardNorm, (x) => feedForward.forward(x));
  }
}

export function transformerLayers(count: number, settings: (index: number) => LayerSettings): TransformerLayer[] {
  return Array.from({ length: count }, (_, index) => new TransformerLayer(settings(index)));
}

export function throughLayers(
  layers: readonly TransformerLayer[],
  input: Tensor,
  own: AttentionInputs,
  cross?: AttentionInputs,
): Tensor {
  return layers.reduce((hidden, layer) => layer.forward(hidden, own, cross), input);
}
