import { gelu, relu, Tensor } from "@kindling/tensor";
import { checkOptions, is, show } from "@kindling/tensor/internal";
import { nameOf } from "../../checks.ts";
import { layerError } from "../../module/running.ts";
import { Dropout } from "../dropout.ts";
import { Layer, optionsOf } from "../layer.ts";
import { Linear } from "../linear.ts";
import { LayerNorm } from "../norm.ts";
import { MultiheadAttention } from "./attention.ts";
import { MASK, type Masks, OFF } from "./masks.ts";

export interface TransformerLayerOptions {
  readonly dimFeedforward?: number;
  readonly dropout?: number;
  readonly activation?: "relu" | "gelu" | ((input: Tensor) => Tensor);
  readonly layerNormEps?: number;
  readonly batchFirst?: boolean;
  /** Normalise the input of each block, and not the sum that follows it. */
  readonly normFirst?: boolean;
  readonly bias?: boolean;
}

/** The masks mean what they do in `MultiheadAttention`: true blocks. */
export interface EncoderLayerMasks {
  readonly srcMask?: Tensor | null;
  readonly srcKeyPaddingMask?: Tensor | null;
  readonly isCausal?: boolean;
}

/** The masks mean what they do in `MultiheadAttention`: true blocks. */
export interface DecoderMasks {
  readonly tgtMask?: Tensor | null;
  readonly memoryMask?: Tensor | null;
  readonly tgtKeyPaddingMask?: Tensor | null;
  readonly memoryKeyPaddingMask?: Tensor | null;
  readonly tgtIsCausal?: boolean;
  readonly memoryIsCausal?: boolean;
}

const DECODER_MASKS = {
  tgtMask: MASK,
  memoryMask: MASK,
  tgtKeyPaddingMask: MASK,
  memoryKeyPaddingMask: MASK,
  tgtIsCausal: OFF,
  memoryIsCausal: OFF,
};

const ACTIVATIONS = { relu, gelu };

/** What encoder and decoder layers share. The fields are in the order of PyTorch's state dict. */
export abstract class TransformerLayer<
  Cross extends MultiheadAttention | null,
  Third extends LayerNorm | null,
> extends Layer {
  static override readonly stateNames: Readonly<Record<string, string>> = {
    selfAttn: "self_attn",
    multiheadAttn: "multihead_attn",
  };

  readonly normFirst: boolean;
  activation: (input: Tensor) => Tensor;
  selfAttn: MultiheadAttention;
  /** A decoder layer's attention to the memory. */
  multiheadAttn: Cross;
  linear1: Linear;
  /** Inside the feed-forward block, and after every block. */
  dropout: Dropout;
  linear2: Linear;
  norm1: LayerNorm;
  norm2: LayerNorm;
  norm3: Third;

  constructor(decoder: boolean, dModel: number, nhead: number, options?: TransformerLayerOptions) {
    super();
    const { dimFeedforward, dropout, activation, layerNormEps, batchFirst, normFirst, bias } = optionsOf(
      new.target,
      options,
      {
        dimFeedforward: is.whole(0).default(2048),
        dropout: is.fraction.default(0.1),
        activation: is.either(is.oneOf("relu", "gelu"), is.func).default("relu"),
        layerNormEps: is.nonNegative.default(1e-5),
        batchFirst: OFF,
        normFirst: OFF,
        bias: is.boolean.default(true),
      },
    );
    const attention = (): MultiheadAttention => new MultiheadAttention(dModel, nhead, { dropout, bias, batchFirst });
    const norm = (): LayerNorm => new LayerNorm(dModel, { eps: layerNormEps, bias });
    this.normFirst = normFirst;
    this.activation = typeof activation === "function" ? activation : ACTIVATIONS[activation];
    this.selfAttn = attention();
    this.multiheadAttn = (decoder ? attention() : null) as Cross;
    this.linear1 = new Linear(dModel, dimFeedforward, { bias });
    this.dropout = new Dropout({ p: dropout });
    this.linear2 = new Linear(dimFeedforward, dModel, { bias });
    this.norm1 = norm();
    this.norm2 = norm();
    this.norm3 = (decoder ? norm() : null) as Third;
  }

  /** The attention block: to `memory`, or without one to the input itself. */
  protected attend(
    input: Tensor,
    norm: LayerNorm,
    attention: MultiheadAttention,
    masks: Masks,
    memory?: Tensor,
  ): Tensor {
    const options = { ...masks, needWeights: false };
    return residual(this, input, norm, (x) => attention.forward(x, memory ?? x, memory ?? x, options)[0]);
  }

  protected feedForward(input: Tensor, norm: LayerNorm): Tensor {
    const { linear1, linear2, dropout, activation } = this;
    return residual(this, input, norm, (x) => linear2.forward(dropout.forward(activation(linear1.forward(x)))));
  }
}

function residual(
  { dropout, normFirst }: Pick<TransformerEncoderLayer, "dropout" | "normFirst">,
  input: Tensor,
  norm: LayerNorm,
  block: (x: Tensor) => Tensor,
): Tensor {
  const sum = input.add(dropout.forward(block(normFirst ? norm.forward(input) : input)));
  return normFirst ? sum : norm.forward(sum);
}

/** Self-attention and a feed-forward block, each with a residual connection and a layer norm. */
export class TransformerEncoderLayer extends TransformerLayer<null, null> {
  constructor(dModel: number, nhead: number, options?: TransformerLayerOptions) {
    super(false, dModel, nhead, options);
  }

  forward(src: Tensor, masks?: EncoderLayerMasks): Tensor {
    const given = checkOptions(nameOf(this), masks, { srcMask: MASK, srcKeyPaddingMask: MASK, isCausal: OFF });
    const own = { attnMask: given.srcMask, keyPaddingMask: given.srcKeyPaddingMask, isCausal: given.isCausal };
    return this.feedForward(this.attend(src, this.norm1, this.selfAttn, own), this.norm2);
  }
}

/** Self-attention, attention to an encoder's `memory`, and a feed-forward block. */
export class TransformerDecoderLayer extends TransformerLayer<MultiheadAttention, LayerNorm> {
  constructor(dModel: number, nhead: number, options?: TransformerLayerOptions) {
    super(true, dModel, nhead, options);
  }

  forward(tgt: Tensor, memory: Tensor, masks?: DecoderMasks): Tensor {
    if (!(memory instanceof Tensor)) throw layerError(this, `memory must be a tensor, not ${show(memory)}`);
    const given = checkOptions(nameOf(this), masks, DECODER_MASKS);
    const own = { attnMask: given.tgtMask, keyPaddingMask: given.tgtKeyPaddingMask, isCausal: given.tgtIsCausal };
    const cross = {
      attnMask: given.memoryMask,
      keyPaddingMask: given.memoryKeyPaddingMask,
      isCausal: given.memoryIsCausal,
    };
    const attended = this.attend(tgt, this.norm1, this.selfAttn, own);
    return this.feedForward(this.attend(attended, this.norm2, this.multiheadAttn, cross, memory), this.norm3);
  }
}
