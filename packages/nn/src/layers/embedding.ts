import { embedding, noGrad, scope, type Tensor, zeros } from "@kindling/tensor";
import { normal } from "../init/basic.ts";
import { assertRank } from "../init/fill.ts";
import { Module } from "../module/module.ts";
import { assertSizes, resolveOptions, show } from "../options.ts";
import { newParameter } from "./weights.ts";

export interface EmbeddingOptions {
  /** A row that starts at zero and gets no gradient. */
  readonly paddingIdx?: number | null;
}

/** Looks up a row of `weight` for each int32 index. */
export class Embedding extends Module {
  readonly numEmbeddings: number;
  readonly embeddingDim: number;
  readonly paddingIdx: number | null;
  weight: Tensor;

  constructor(numEmbeddings: number, embeddingDim: number, options?: EmbeddingOptions) {
    super();
    const { paddingIdx } = resolveOptions(this, options, { paddingIdx: null });
    assertSizes(this, { numEmbeddings, embeddingDim }, 0);
    if (
      paddingIdx !== null &&
      !(Number.isInteger(paddingIdx) && paddingIdx >= -numEmbeddings && paddingIdx < numEmbeddings)
    ) {
      throw new RangeError(`Embedding: paddingIdx ${show(paddingIdx)} is not one of the ${numEmbeddings} rows`);
    }
    this.numEmbeddings = numEmbeddings;
    this.embeddingDim = embeddingDim;
    this.paddingIdx = paddingIdx === null ? null : (paddingIdx + numEmbeddings) % numEmbeddings;
    this.weight = newParameter([numEmbeddings, embeddingDim]);
    this.resetParameters();
  }

  /** A layer with the given `[numEmbeddings, embeddingDim]` table, frozen unless `freeze` is false. */
  static fromPretrained(table: Tensor, options?: EmbeddingOptions & { readonly freeze?: boolean }): Embedding {
    assertRank("Embedding.fromPretrained", table, 2, 2);
    const { freeze, paddingIdx } = resolveOptions("Embedding.fromPretrained", options, {
      freeze: true,
      paddingIdx: null,
    });
    const layer = new Embedding(table.shape[0], table.shape[1], { paddingIdx });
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
