import {
  arange,
  crossEntropy,
  embedding,
  linear,
  nn,
  rand,
  rotaryEmbedding,
  scaledDotProductAttention,
  scope,
  silu,
  type Tensor,
  zeros,
} from "kindling";

export interface LlamaOptions {
  readonly layers: number;
  readonly width: number;
  readonly hidden: number;
  readonly heads: number;
  readonly keyHeads: number;
  readonly vocabulary: number;
  /** Whether the output layer is the embedding. */
  readonly tied: boolean;
  /** How the frozen matrices are held. */
  readonly weights: "float32" | "bfloat16" | "int4";
  /** If set, queries and values have LoRA adapters of this rank. */
  readonly rank?: number;
}

export type LlamaSizes = Omit<LlamaOptions, "weights" | "rank">;

function random(outputs: number, inputs: number): Tensor {
  return rand([outputs, inputs])
    .sub(0.5)
    .mul(2 / Math.sqrt(inputs));
}

/** Each matrix is converted as it is made, so that the model is never whole in float32. */
class Projection extends nn.Module {
  readonly weight: Tensor;
  readonly adapter: Tensor[];

  constructor(inputs: number, outputs: number, weights: LlamaOptions["weights"], rank?: number) {
    super();
    const held = (weight: Tensor): Tensor => (weights === "int4" ? weight.quantize(weights) : weight.to(weights));
    this.weight = scope(() => nn.parameter(held(random(outputs, inputs)), { requiresGrad: false }));
    this.adapter = rank ? scope(() => [nn.parameter(random(rank, inputs)), nn.parameter(zeros([outputs, rank]))]) : [];
  }

  forward(x: Tensor): Tensor {
    const [down, up] = this.adapter;
    return down ? linear(x, this.weight).add(linear(linear(x, down), up)) : linear(x, this.weight);
  }
}

class Block extends nn.Module {
  readonly norms: nn.RMSNorm[];
  readonly layers: Record<"query" | "key" | "value" | "output" | "gate" | "up" | "down", Projection>;
  readonly headSize: number;

  constructor({ width, hidden, heads, keyHeads, weights, rank }: LlamaOptions) {
    super();
    this.headSize = width / heads;
    this.norms = [0, 1].map(() => new nn.RMSNorm(width).requiresGrad(false));
    this.layers = {
      query: new Projection(width, width, weights, rank),
      key: new Projection(width, keyHeads * this.headSize, weights),
      value: new Projection(width, keyHeads * this.headSize, weights, rank),
      output: new Projection(width, width, weights),
      gate: new Projection(width, hidden, weights),
      up: new Projection(width, hidden, weights),
      down: new Projection(hidden, width, weights),
    };
  }

  forward(x: Tensor, rotation: [Tensor, Tensor], cache?: nn.KVCache): Tensor {
    const { query, key, value, output, gate, up, down } = this.layers;
    const normed = this.norms[0].forward(x);
    const inHeads = (layer: Projection): Tensor =>
      layer.forward(normed).unflatten(2, [-1, this.headSize]).transpose(1, 2);
    const [q, k] = [query, key].map((layer) => rotaryEmbedding(inHeads(layer), ...rotation));
    const attended = cache
      ? cache.attend(q, k, inHeads(value), null, { enableGqa: true })
      : scaledDotProductAttention(q, k, inHeads(value), { enableGqa: true, isCausal: true });
    const mixed = x.add(output.forward(attended.transpose(1, 2).flatten(2)));
    const inner = this.norms[1].forward(mixed);
    return mixed.add(down.forward(silu(gate.forward(inner)).mul(up.forward(inner))));
  }
}

/** Llama's decoder, with random weights that are frozen. */
export class Llama extends nn.Module {
  readonly table: Projection;
  readonly rotary: nn.RotaryEmbedding;
  readonly blocks: Block[];
  readonly norm: nn.RMSNorm;
  readonly head: Projection;

  constructor(options: LlamaOptions) {
    super();
    const { layers, width, heads, vocabulary, tied, weights } = options;
    this.table = new Projection(width, vocabulary, weights);
    this.rotary = new nn.RotaryEmbedding(width / heads);
    this.blocks = Array.from({ length: layers }, () => new Block(options));
    this.norm = new nn.RMSNorm(width).requiresGrad(false);
    this.head = tied ? this.table : new Projection(width, vocabulary, weights);
  }

  /** The logits for tokens `[batch, length]`. There is a cache for each layer, or none. */
  forward(tokens: Tensor, caches: readonly nn.KVCache[] = []): Tensor {
    const length = tokens.size(1);
    const rotation = this.rotary.forward(caches[0]?.positions(length) ?? arange(length));
    let x = embedding(tokens, this.table.weight).to("float32");
    for (const [i, block] of this.blocks.entries()) x = block.forward(x, rotation, caches[i]);
    return this.head.forward(this.norm.forward(x));
  }

  /** How badly each token but the first is predicted. */
  loss(tokens: Tensor): Tensor {
    const length = tokens.size(1) - 1;
    const logits = this.forward(tokens.narrow(1, 0, length));
    return crossEntropy(logits.flatten(0, 1), tokens.narrow(1, 1, length).flatten());
  }
}
