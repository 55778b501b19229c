import { embedding, linear, nn, randn, scaledDotProductAttention, type Tensor } from "kindling";
import type { TransformerSize } from "../../workloads.ts";
import { Blocks, type Model, positionsFor, type RunBlock } from "./model.ts";

const STD = 0.02;

function dense(inputs: number, outputs: number): nn.Linear {
  const layer = new nn.Linear(inputs, outputs);
  nn.init.normal(layer.weight, { std: STD });
  if (layer.bias) nn.init.zeros(layer.bias);
  return layer;
}

function table(rows: number, width: number): Tensor {
  return nn.parameter(randn([rows, width]).mul(STD));
}

class Block extends nn.Module {
  heads: number;
  qkv: Model;
  project: Model;
  mlp: Model;

  constructor({ width, heads }: TransformerSize) {
    super();
    this.heads = heads;
    this.qkv = new nn.Sequential(new nn.LayerNorm(width), dense(width, 3 * width));
    this.project = dense(width, width);
    this.mlp = new nn.Sequential(
      new nn.LayerNorm(width),
      dense(width, 4 * width),
      new nn.GELU({ approximate: "tanh" }),
      dense(4 * width, width),
    );
  }

  forward(x: Tensor): Tensor {
    const [batch, context, width] = x.shape;
    const toHeads = (t: Tensor): Tensor => t.reshape([batch, context, this.heads, width / this.heads]).transpose(1, 2);
    const [q, k, v] = this.qkv.forward(x).chunk(3, { dim: -1 }).map(toHeads);
    const attended = scaledDotProductAttention(q, k, v, null, { isCausal: true });
    const mixed = x.add(this.project.forward(attended.transpose(1, 2).reshape([batch, context, width])));
    return mixed.add(this.mlp.forward(mixed));
  }
}

/** From tokens `[batch, context]` to logits `[batch * context, vocab]`. The output shares the embedding's weights. */
export class Gpt extends nn.Module {
  table: Tensor;
  positions: Tensor;
  body: Model;

  constructor(size: TransformerSize, runBlock?: RunBlock) {
    super();
    const { layers, width, context, vocab } = size;
    this.table = table(vocab, width);
    this.positions = table(context, width);
    const blocks = Array.from({ length: layers }, (): Block => new Block(size));
    this.body = new nn.Sequential(new Blocks(blocks, runBlock), new nn.LayerNorm(width));
  }

  forward(tokens: Tensor): Tensor {
    const x = this.body.forward(embedding(tokens, this.table).add(positionsFor(tokens, this.positions)));
    return linear(x, this.table).flatten({ endDim: 1 });
  }
}
