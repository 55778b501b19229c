import { type Embedding, Linear } from "@kindling/nn";
import { crossEntropy, linearCrossEntropy, type Tensor } from "@kindling/tensor";

/** The logits that are as the layer made them, and what it made them from. */
const untouched = new WeakMap<Tensor, { layer: OutputLayer; input: Tensor }>();

/** A language model's last layer, which may share the weight of the token embeddings. */
export class OutputLayer extends Linear {
  constructor(tokens: Embedding, { tied, bias }: { tied: boolean; bias: boolean }) {
    super(tokens.embeddingDim, tokens.numEmbeddings, { bias });
    if (tied) this.weight = tokens.weight;
  }

  override forward(input: Tensor): Tensor {
    const logits = super.forward(input);
    untouched.set(logits, { layer: this, input });
    return logits;
  }
}

/**
 * Unless an adapter or a hook has changed the logits, it does without them, so that a compiled step which has no other
 * use for them never makes them.
 */
export function tokenLoss(logits: Tensor, targets: Tensor): Tensor {
  const { layer, input } = untouched.get(logits) ?? {};
  if (layer && input) return linearCrossEntropy(input, layer.weight, targets, layer.bias);
  return crossEntropy(logits.flatten(0, 1), targets.flatten());
}
