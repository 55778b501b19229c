import { embedding, noGrad, scope, type Tensor, zeros } from "@kindling/tensor";
import { checkOptions, is, isHalf } from "@kindling/tensor/internal";
import { assertSizes } from "../checks.ts";
import { normal } from "../init/basic.ts";
import { assertRank } from "../init/fill.ts";
import { Layer, optionsOf } from "./layer.ts";
import { newParameter } from "./weights.ts";

export interface EmbeddingOptions {
  /** A row that starts at zero and gets no gradient. */
  readonly paddingIdx?: number | null;
}

/** Looks up a row of `weight` for each int32 index. */
export class Embedding extends Layer {
  readonly numEmbeddings: number;
  readonly embeddingDim: number;
  readonly paddingIdx: number | null;
  weight: Tensor;

  constructor(numEmbeddings: number, embeddingDim: number, options?: EmbeddingOptions) {
    super();
    assertSizes(this, { numEmbeddings, embeddingDim }, 0);
    const row = is.whole(-numEmbeddings, numEmbeddings - 1);
    const { paddingIdx } = optionsOf(new.target, options, { paddingIdx: is.nullable(row).default(null) });
    this.numEmbeddings = numEmbeddings;
    this.embeddingDim = embeddingDim;
    this.paddingIdx = paddingIdx === null ? null : (paddingIdx + numEmbeddings) % numEmbeddings;
    this.weight = newParameter([numEmbeddings, embeddingDim]);
    this.resetParameters();
  }

  /** A layer with the given `[numEmbeddings, embeddingDim]` table, frozen unless `freeze` is false. */
  static fromPretrained(table: Tensor, options?: EmbeddingOptions & { readonly freeze?: boolean }): Embedding {
    assertRank("Embedding.fromPretrained", table, 2, 2);
    const { freeze, paddingIdx } = checkOptions("Embedding.fromPretrained", options, {
      freeze: is.boolean.default(true),
      paddingIdx: is.optional(is.anything),
    });
    const layer = new Embedding(table.shape[0], table.shape[1], { paddingIdx });
    if (isHalf(table.dtype)) layer.to(table.dtype as "float16" | "bfloat16");
    layer.weight.assign(table);
    return layer.requiresGrad(!freeze);
  }

  resetParameters(): void {
    const { weight, paddingIdx } = this;
    normal(weight);
    if (paddingIdx === null) return;
    scope(() => {
      const row = zeros([1, this.embeddingDim], { device: weight.device });
      weight.assign(noGrad(() => weight.sliceScatter(row, { dim: 0, start: paddingIdx, end: paddingIdx + 1 })));
    });
  }

  forward(indices: Tensor): Tensor {
    return embedding(indices, this.weight, { paddingIdx: this.paddingIdx });
  }
}
