import { embedding, embeddingBag, noGrad, scope, type Tensor, zeros } from "@kindling/tensor";
import { checkOptions, is, isHalf, type Rule } from "@kindling/tensor/internal";
import { assertSizes } from "../checks.ts";
import { normal } from "../init/basic.ts";
import { assertRank } from "../init/fill.ts";
import { Layer, optionsOf } from "./layer.ts";
import { newParameter } from "./weights.ts";

export interface EmbeddingOptions {
  /** A row that starts at zero and gets no gradient. */
  readonly paddingIdx?: number | null;
}

export interface EmbeddingBagOptions extends EmbeddingOptions {
  readonly mode?: "mean" | "sum" | "max";
  /** Whether `offsets` ends with the input's length. */
  readonly includeLastOffset?: boolean;
}

interface Freezing {
  readonly freeze?: boolean;
}

export abstract class Table extends Layer {
  readonly numEmbeddings: number;
  readonly embeddingDim: number;
  readonly paddingIdx: number | null;
  weight: Tensor;

  constructor(numEmbeddings: number, embeddingDim: number, options?: EmbeddingOptions, rules?: Record<string, Rule>) {
    super();
    assertSizes(this, { numEmbeddings, embeddingDim }, 0);
    const row = is.whole(-numEmbeddings, numEmbeddings - 1);
    const { paddingIdx } = optionsOf(new.target, options, { paddingIdx: is.nullable(row).default(null), ...rules });
    this.numEmbeddings = numEmbeddings;
    this.embeddingDim = embeddingDim;
    this.paddingIdx = paddingIdx === null ? null : (paddingIdx + numEmbeddings) % numEmbeddings;
    this.weight = newParameter([numEmbeddings, embeddingDim]);
    this.resetParameters();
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
}

/** Looks up a row of `weight` for each int32 index. */
export class Embedding extends Table {
  constructor(numEmbeddings: number, embeddingDim: number, options?: EmbeddingOptions) {
    super(numEmbeddings, embeddingDim, options);
  }

  /** A layer with the given `[numEmbeddings, embeddingDim]` table, frozen unless `freeze` is false. */
  static fromPretrained(table: Tensor, options?: EmbeddingOptions & Freezing): Embedding {
    return pretrained(Embedding, table, options);
  }

  forward(indices: Tensor): Tensor {
    return embedding(indices, this.weight, { paddingIdx: this.paddingIdx });
  }
}

/** The mean, sum or maximum of the rows of `weight` for each bag of int32 indices. See `embeddingBag`. */
export class EmbeddingBag extends Table {
  readonly mode: "mean" | "sum" | "max";
  readonly includeLastOffset: boolean;

  constructor(numEmbeddings: number, embeddingDim: number, options?: EmbeddingBagOptions) {
    super(numEmbeddings, embeddingDim, options, bagRules());
    this.mode = options?.mode ?? "mean";
    this.includeLastOffset = options?.includeLastOffset ?? false;
  }

  /** A layer with the given `[numEmbeddings, embeddingDim]` table, frozen unless `freeze` is false. */
  static fromPretrained(table: Tensor, options?: EmbeddingBagOptions & Freezing): EmbeddingBag {
    return pretrained(EmbeddingBag, table, options, bagRules());
  }

  forward(indices: Tensor, offsets?: Tensor | null, perSampleWeights?: Tensor | null): Tensor {
    const { weight, mode, includeLastOffset, paddingIdx } = this;
    return embeddingBag(indices, weight, offsets, perSampleWeights, { mode, includeLastOffset, paddingIdx });
  }
}

function bagRules(): Record<string, Rule> {
  return { mode: is.optional(is.oneOf("mean", "sum", "max")), includeLastOffset: is.optional(is.boolean) };
}

function pretrained<Made extends Table>(
  Kind: new (numEmbeddings: number, embeddingDim: number, options: EmbeddingOptions) => Made,
  table: Tensor,
  options?: EmbeddingOptions & Freezing,
  rules?: Record<string, Rule>,
): Made {
  const caller = `${Kind.name}.fromPretrained`;
  assertRank(caller, table, 2, 2);
  const { freeze, ...rest } = checkOptions(caller, options, {
    freeze: is.boolean.default(true),
    paddingIdx: is.optional(is.anything),
    ...rules,
  });
  const layer = new Kind(table.shape[0], table.shape[1], rest);
  if (isHalf(table.dtype)) layer.to(table.dtype as "float16" | "bfloat16");
  layer.weight.assign(table);
  return layer.requiresGrad(!freeze);
}
