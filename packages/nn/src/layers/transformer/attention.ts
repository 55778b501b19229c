import { dropout, linear, scaledDotProductAttention, scope, type Tensor } from "@kindling/tensor";
import { checkOptions, is, show } from "@kindling/tensor/internal";
import { assertDivisible, assertSizes, nameOf } from "../../checks.ts";
import { zeros } from "../../init/basic.ts";
import { xavierUniform } from "../../init/scaled.ts";
import { reserve } from "../../module/fields.ts";
import { layerError } from "../../module/running.ts";
import { Layer, optionsOf } from "../layer.ts";
import { Linear } from "../linear.ts";
import { newParameter } from "../weights.ts";
import { MASK, type Masks, mergeMasks, OFF } from "./masks.ts";

export interface MultiheadAttentionOptions {
  /** The probability of dropping an attention weight in training. */
  readonly dropout?: number;
  readonly bias?: boolean;
  /** The features of keys; by default `embedDim`. */
  readonly kdim?: number;
  /** The features of values; by default `embedDim`. */
  readonly vdim?: number;
  /** Inputs are `[batch, length, features]`, and not `[length, batch, features]`. */
  readonly batchFirst?: boolean;
}

export interface AttentionOptions extends Masks {
  /** Return the attention weights, as by default. It is faster not to. */
  readonly needWeights?: boolean;
  /** Return their mean over the heads, as by default. */
  readonly averageAttnWeights?: boolean;
}

const FORWARD_RULES = {
  attnMask: MASK,
  keyPaddingMask: MASK,
  isCausal: OFF,
  needWeights: is.boolean.default(true),
  averageAttnWeights: is.boolean.default(true),
};

/** Attention with `numHeads` heads between projections of queries, keys and values. Inputs may have no batch. */
export class MultiheadAttention extends Layer {
  static override readonly stateNames: Readonly<Record<string, string>> = {
    inProjWeight: "in_proj_weight",
    qProjWeight: "q_proj_weight",
    kProjWeight: "k_proj_weight",
    vProjWeight: "v_proj_weight",
    inProjBias: "in_proj_bias",
    outProj: "out_proj",
  };

  readonly embedDim: number;
  readonly numHeads: number;
  readonly kdim: number;
  readonly vdim: number;
  readonly batchFirst: boolean;
  dropout: number;
  /** All three projections, when queries, keys and values have the same features. Otherwise each has its own. */
  inProjWeight: Tensor | null;
  qProjWeight: Tensor | null;
  kProjWeight: Tensor | null;
  vProjWeight: Tensor | null;
  inProjBias: Tensor | null;
  outProj: Linear;

  constructor(embedDim: number, numHeads: number, options?: MultiheadAttentionOptions) {
    super();
    assertSizes(this, { embedDim, numHeads });
    assertDivisible(this, { embedDim }, "numHeads", numHeads);
    const features = is.whole(1).default(embedDim);
    const {
      bias,
      kdim,
      vdim,
      batchFirst,
      dropout: p,
    } = optionsOf(new.target, options, {
      dropout: is.fraction.default(0),
      bias: is.boolean.default(true),
      kdim: features,
      vdim: features,
      batchFirst: OFF,
    });
    this.embedDim = embedDim;
    this.numHeads = numHeads;
    this.kdim = kdim;
    this.vdim = vdim;
    this.batchFirst = batchFirst;
    this.dropout = p;
    const packed = kdim === embedDim && vdim === embedDim;
    this.inProjWeight = packed ? newParameter([3 * embedDim, embedDim]) : null;
    this.qProjWeight = packed ? null : newParameter([embedDim, embedDim]);
    this.kProjWeight = packed ? null : newParameter([embedDim, kdim]);
    this.vProjWeight = packed ? null : newParameter([embedDim, vdim]);
    this.inProjBias = bias ? newParameter([3 * embedDim]) : null;
    reserve(this, "parameter", "inProjBias");
    this.outProj = new Linear(embedDim, embedDim, { bias });
    this.resetParameters();
  }

  resetParameters(): void {
    for (const weight of [this.inProjWeight, this.qProjWeight, this.kProjWeight, this.vProjWeight]) {
      if (weight) xavierUniform(weight);
    }
    for (const bias of [this.inProjBias, this.outProj.bias]) if (bias) zeros(bias);
  }

  forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    options?: AttentionOptions,
  ): [output: Tensor, weights: Tensor | null] {
    const resolved = checkOptions(nameOf(this), options, FORWARD_RULES);
    checkInputs(this, query, key, value);
    const batched = query.ndim === 3;
    const [mixed, weights] = scope((): [Tensor, Tensor | null] => {
      const heads = project(this, query, key, value).map((projected) => splitHeads(this, projected));
      const { keyPaddingMask } = resolved;
      const padding = batched ? keyPaddingMask : (keyPaddingMask?.unsqueeze(0) ?? null);
      const [attended, all] = attend(this, heads, { ...resolved, keyPaddingMask: padding });
      const shown = all && resolved.averageAttnWeights ? all.mean({ dim: 1 }) : all;
      return [joinHeads(this, attended, batched), batched ? shown : (shown?.select(0, 0) ?? null)];
    });
    // Outside the scope, as a hook on it may keep what it sees.
    return [this.outProj.forward(mixed), weights];
  }
}

function project(layer: MultiheadAttention, query: Tensor, key: Tensor, value: Tensor): Tensor[] {
  const { inProjWeight: packed, inProjBias: bias } = layer;
  if (packed && query === key && key === value) return linear(query, packed, bias).chunk(3, { dim: -1 });
  const weights = packed?.chunk(3) ?? ([layer.qProjWeight, layer.kProjWeight, layer.vProjWeight] as Tensor[]);
  const biases = bias?.chunk(3);
  return [query, key, value].map((input, i) => linear(input, weights[i], biases?.[i] ?? null));
}

/** To `[batch, heads, length, features of a head]`. */
function splitHeads(layer: MultiheadAttention, input: Tensor): Tensor {
  const split = input.reshape([...input.shape.slice(0, -1), layer.numHeads, layer.embedDim / layer.numHeads]);
  if (input.ndim === 2) return split.transpose(0, 1).unsqueeze(0);
  return split.permute(layer.batchFirst ? [0, 2, 1, 3] : [1, 2, 0, 3]);
}

function joinHeads(layer: MultiheadAttention, heads: Tensor, batched: boolean): Tensor {
  const joined = heads.permute(layer.batchFirst ? [0, 2, 1, 3] : [2, 0, 1, 3]);
  return joined.reshape([...(batched ? joined.shape.slice(0, 2) : [heads.shape[2]]), layer.embedDim]);
}

function attend(
  layer: MultiheadAttention,
  [query, key, value]: Tensor[],
  options: Required<AttentionOptions>,
): [Tensor, Tensor | null] {
  const { attnMask, keyPaddingMask, isCausal, needWeights } = options;
  const p = layer.training ? layer.dropout : 0;
  const masks = { attnMask, keyPaddingMask, isCausal: isCausal && needWeights };
  const mask = mergeMasks(layer, masks, [...query.shape.slice(0, 3), key.shape[2]], query.device);
  if (!needWeights) return [scaledDotProductAttention(query, key, value, mask, { isCausal, dropoutP: p }), null];

  const scores = query.mul(query.size(-1) ** -0.5).matmul(key.transpose(-2, -1));
  // A target with no source to attend to, such as left padding under a causal mask, gets weights of 0 and not NaN.
  const idle = mask && (attnMask || keyPaddingMask) ? mask.eq(-Infinity).all({ dim: -1, keepdim: true }) : null;
  const masked = mask ? scores.add(idle ? mask.maskedFill(idle, 0) : mask) : scores;
  // A float32 mask must not widen a half-precision layer.
  const shares = masked.softmax({ dim: -1 }).to(scores.dtype);
  const weights = dropout(idle ? shares.maskedFill(idle, 0) : shares, { p, training: p > 0 });
  return [weights.matmul(value), weights];
}

function checkInputs(layer: MultiheadAttention, query: Tensor, key: Tensor, value: Tensor): void {
  const [lengthDim, batchDim] = query.ndim === 3 && layer.batchFirst ? [1, 0] : [0, 1];
  const features = [layer.embedDim, layer.kdim, layer.vdim];
  const fits = (input: Tensor, i: number): boolean =>
    input.ndim === query.ndim &&
    input.size(-1) === features[i] &&
    (input.ndim === 2 || (input.ndim === 3 && input.shape[batchDim] === query.shape[batchDim]));
  if ([query, key, value].every(fits) && key.shape[lengthDim] === value.shape[lengthDim]) return;
  const layout = (size: number, i: number): string => {
    const length = i === 0 ? "targets" : "sources";
    return layer.batchFirst ? `[batch, ${length}, ${size}]` : `[${length}, batch, ${size}]`;
  };
  const given = [query, key, value].map((input) => show(input.shape)).join(", ");
  throw layerError(layer, `query, key and value must be ${features.map(layout).join(", ")}, but they are ${given}`);
}
