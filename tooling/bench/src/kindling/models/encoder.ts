import { nn, type Tensor } from "kindling";
import { CLASSES, type TransformerSize } from "../../workloads.ts";
import { type Model, positionsFor } from "./model.ts";

/** BERT's design, without dropout. Classifies tokens `[batch, context]` by the mean of their states. */
export class TextEncoder extends nn.Module {
  words: nn.Embedding;
  positions: nn.Embedding;
  body: Model;
  head: nn.Linear;

  constructor({ layers, width, heads, context, vocab }: TransformerSize) {
    super();
    this.words = new nn.Embedding(vocab, width);
    this.positions = new nn.Embedding(context, width);
    const options = { dimFeedforward: 4 * width, dropout: 0, activation: "gelu", batchFirst: true } as const;
    const blocks = Array.from({ length: layers }, (): Model => new nn.TransformerEncoderLayer(width, heads, options));
    this.body = new nn.Sequential(new nn.LayerNorm(width), ...blocks);
    this.head = new nn.Linear(width, CLASSES);
  }

  forward(tokens: Tensor): Tensor {
    const states = this.body.forward(this.words.forward(tokens).add(positionsFor(tokens, this.positions.weight)));
    return this.head.forward(states.mean({ dim: 1 }));
  }
}
