import { arange, nn, scaledDotProductAttention, type Tensor, where, zeros } from "kindling";

export const HEADS = 4;

export interface GptSize {
  readonly layers: number;
  readonly width: number;
  /** How many characters it sees at once. */
  readonly context: number;
}

/** One layer's keys and values, `[1, heads, context, width / heads]`. */
export interface LayerCache {
  readonly keys: Tensor;
  readonly values: Tensor;
}

type Attend = (query: Tensor, key: Tensor, value: Tensor) => Tensor;

class Block extends nn.Module {
  readonly norm: nn.LayerNorm;
  readonly qkv: nn.Linear;
  readonly projection: nn.Linear;
  readonly mlp: nn.Sequential;

  constructor(width: number) {
    super();
    this.norm = new nn.LayerNorm(width);
    this.qkv = new nn.Linear(width, 3 * width);
    this.projection = new nn.Linear(width, width);
    const [up, down] = [new nn.Linear(width, 4 * width), new nn.Linear(4 * width, width)];
    this.mlp = new nn.Sequential(new nn.LayerNorm(width), up, new nn.GELU(), down);
  }

  forward(x: Tensor, attend: Attend): Tensor {
    const [batch, length] = x.shape;
    const packed = this.qkv.forward(this.norm.forward(x)).reshape([batch, length, 3, HEADS, -1]);
    const [query, key, value] = packed.permute([2, 0, 3, 1, 4]).unbind(0);
    const attended = attend(query, key, value).transpose(1, 2).reshape(x.shape);
    const mixed = x.add(this.projection.forward(attended));
    return mixed.add(this.mlp.forward(mixed));
  }
}

/** A decoder-only transformer. */
export class Gpt extends nn.Module {
  readonly size: GptSize;
  readonly tokens: nn.Embedding;
  readonly positions: nn.Embedding;
  readonly blocks: Block[];
  readonly head: nn.Sequential;

  constructor(vocabulary: number, { layers, width, context }: GptSize) {
    super();
    this.size = { layers, width, context };
    this.tokens = new nn.Embedding(vocabulary, width);
    this.positions = new nn.Embedding(context, width);
    for (const { weight } of [this.tokens, this.positions]) nn.init.normal(weight, { std: 0.1 });
    this.blocks = Array.from({ length: layers }, () => new Block(width));
    this.head = new nn.Sequential(new nn.LayerNorm(width), new nn.Linear(width, vocabulary));
  }

  /** From `[batch, length]` characters to the logits of each one's successor. */
  forward(ids: Tensor): Tensor {
    const causal: Attend = (query, key, value) =>
      scaledDotProductAttention(query, key, value, null, { isCausal: true });
    return this.#logits(ids, arange(ids.size(1)), () => causal);
  }

  newCache(): LayerCache[] {
    const shape = [1, HEADS, this.size.context, this.size.width / HEADS];
    return this.blocks.map(() => ({ keys: zeros(shape), values: zeros(shape) }));
  }

  /**
   * The logits after one more character, whose keys and values join the cache. The cache never changes shape and the
   * position is a tensor, so one compiled plan serves every position.
   */
  step(id: Tensor, position: Tensor, cache: readonly LayerCache[]): Tensor {
    const slots = arange(this.size.context);
    const [current, filled] = [slots.eq(position).unsqueeze(1), slots.le(position).unsqueeze(0)];
    const cached = (layer: number): Attend => {
      const { keys, values } = cache[layer];
      return (query, key, value) => {
        keys.assign(where(current, key, keys));
        values.assign(where(current, value, values));
        return scaledDotProductAttention(query, keys, values, filled);
      };
    };
    return this.#logits(id.reshape([1, 1]), position, cached).flatten();
  }

  #logits(ids: Tensor, positions: Tensor, attention: (layer: number) => Attend): Tensor {
    let x = this.tokens.forward(ids).add(this.positions.forward(positions));
    for (const [layer, block] of this.blocks.entries()) x = block.forward(x, attention(layer));
    return this.head.forward(x);
  }
}
