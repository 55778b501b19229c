import { type Dropout, Linear, RMSNorm } from "@kindling/nn";
import { rotaryEmbedding, scaledDotProductAttention, type Tensor } from "@kindling/tensor";
import { optionalDropout } from "./activations.ts";
import type { GenerationCache } from "./cache.ts";
import { Conv1D, type Projection } from "./conv1d.ts";
import { Named, type Names } from "./named.ts";

export interface AttentionSettings {
  readonly names: Names<"query" | "key" | "value" | "queryKeyValue" | "output" | "queryNorm" | "keyNorm">;
  readonly width: number;
  readonly heads: number;
  readonly headSize: number;
  /** Fewer than `heads` for grouped queries. */
  readonly keyHeads?: number;
  /** GPT-2's form: `Conv1D` layers, of which one makes queries, keys and values. */
  readonly fused?: boolean;
  readonly bias?: boolean;
  readonly outputBias?: boolean;
  /** Given, each query and key head has an RMS norm. */
  readonly headNormEps?: number;
  readonly isCausal?: boolean;
  readonly scale?: number;
  readonly window?: number | null;
  readonly dropout?: number;
  readonly outputDropout?: number;
}

/** What the attention layers of one pass share. */
export interface AttentionInputs {
  /** Broadcasts to `[batch, heads, queries, keys]`: true attends, and floats are added to the scores. */
  readonly mask?: Tensor;
  readonly segmentIds?: Tensor;
  readonly rotation?: readonly [cos: Tensor, sin: Tensor];
  /** Where keys and values come from, if not from the input itself. */
  readonly memory?: Tensor;
  readonly cache?: GenerationCache;
}

/** Attention with its projections, over `[batch, length, width]`. */
export class Attention extends Named {
  queryKeyValue: Projection | null = null;
  query: Projection | null = null;
  key: Projection | null = null;
  value: Projection | null = null;
  output: Projection;
  queryNorm: RMSNorm | null = null;
  keyNorm: RMSNorm | null = null;
  /** Its rate and mode apply to the attention weights, inside the kernel. */
  dropout: Dropout | null;
  outputDropout: Dropout | null;
  private readonly settings: AttentionSettings;

  constructor(settings: AttentionSettings) {
    super(settings.names);
    const { width, heads, headSize, keyHeads = heads, bias = true, outputBias = bias, headNormEps: eps } = settings;
    this.settings = settings;
    if (settings.fused) {
      this.queryKeyValue = new Conv1D(width, 3 * width);
      this.output = new Conv1D(width, width);
    } else {
      this.query = new Linear(width, heads * headSize, { bias });
      this.key = new Linear(width, keyHeads * headSize, { bias });
      this.value = new Linear(width, keyHeads * headSize, { bias });
      this.output = new Linear(heads * headSize, width, { bias: outputBias });
    }
    if (eps !== undefined) {
      this.queryNorm = new RMSNorm(headSize, { eps });
      this.keyNorm = new RMSNorm(headSize, { eps });
    }
    this.dropout = optionalDropout(settings.dropout);
    this.outputDropout = optionalDropout(settings.outputDropout);
  }

  forward(input: Tensor, inputs: AttentionInputs): Tensor {
    const { mask, segmentIds, rotation, memory, cache } = inputs;
    const { isCausal, scale, window, keyHeads } = this.settings;
    let [query, key, value] = this.project(input, inputs);
    if (this.queryNorm && this.keyNorm) [query, key] = [this.queryNorm.forward(query), this.keyNorm.forward(key)];
    if (rotation) [query, key] = [rotaryEmbedding(query, ...rotation), rotaryEmbedding(key, ...rotation)];
    const options = { scale, window, enableGqa: keyHeads !== undefined };
    const mixed =
      cache && !memory
        ? cache.of(this).attend(query, key, value, mask, options)
        : scaledDotProductAttention(query, key, value, mask, {
            ...options,
            isCausal,
            segmentIds,
            dropoutP: this.dropout?.training ? this.dropout.p : 0,
          });
    const output = this.output.forward(mixed.transpose(1, 2).flatten(2));
    return this.outputDropout?.forward(output) ?? output;
  }

  /** Queries, keys and values, as `[batch, heads, length, headSize]`. */
  private project(input: Tensor, { memory, cache }: AttentionInputs): Tensor[] {
    const inHeads = (x: Tensor): Tensor => x.unflatten(2, [-1, this.settings.headSize]).transpose(1, 2);
    if (this.queryKeyValue) return this.queryKeyValue.forward(input).chunk(3, 2).map(inHeads);
    const project = (layer: Projection | null, x: Tensor): Tensor => inHeads((layer as Projection).forward(x));
    const keysAndValues = (): Tensor[] => [project(this.key, memory ?? input), project(this.value, memory ?? input)];
    return [project(this.query, input), ...(cache && memory ? cache.once(this, keysAndValues) : keysAndValues())];
  }
}
