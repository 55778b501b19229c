import { arange, Tensor } from "@kindling/tensor";
import { type Checked, checkOptions, is, type Rule, sameNumbers, show, type Type } from "@kindling/tensor/internal";
import { GenerationCache } from "./cache.ts";

/** What a model's `forward` takes. An architecture refuses the inputs that it has no use for. */
export interface ModelInputs {
  /** Token ids, as int32 `[batch, length]`. */
  readonly inputIds?: Tensor;
  /** 1 for a token and 0 for padding. */
  readonly attentionMask?: Tensor;
  /** Which text of a pair each token is from. */
  readonly tokenTypeIds?: Tensor;
  /** By default 0, 1, 2 and so on. */
  readonly positionIds?: Tensor;
  /** For a decoder's packed rows, with `positionIds`: a token sees only those that have its id. */
  readonly segmentIds?: Tensor;
  /** For an encoder and decoder. With `labels`, they are by default those labels, shifted right. */
  readonly decoderInputIds?: Tensor;
  readonly decoderAttentionMask?: Tensor;
  /** Images, as `[batch, channels, height, width]`. */
  readonly pixelValues?: Tensor;
  /** Set by `generate`: the encoder's last hidden state, once it is known. */
  readonly encoderOutput?: Tensor;
  /** Set by `generate`, which then passes only the new tokens. */
  readonly cache?: GenerationCache;
}

function tensorThat(expected: string, test: (tensor: Tensor) => boolean): Type<Tensor> {
  return is.that(expected, (value) => value instanceof Tensor && test(value));
}

export const anyTensor = tensorThat("a tensor", () => true);
export const ids = tensorThat(
  "an int32 tensor of shape [batch, length] that is not empty",
  (x) => x.dtype === "int32" && x.ndim === 2 && x.numel() > 0,
);
export const optionalIds = is.optional(ids);
export const optionalMask = is.optional(tensorThat("a tensor of shape [batch, length]", (x) => x.ndim === 2));
export const optionalCache = is.optional(is.that<GenerationCache>("a cache", (x) => x instanceof GenerationCache));

export const ENCODER_INPUTS = {
  inputIds: ids,
  attentionMask: optionalMask,
  tokenTypeIds: optionalIds,
  positionIds: optionalIds,
};

export const DECODER_INPUTS = { ...ENCODER_INPUTS, segmentIds: optionalIds, cache: optionalCache };

export function checkInputs<Rules extends Record<string, Rule>>(inputs: ModelInputs, rules: Rules): Checked<Rules> {
  if (inputs.segmentIds && !inputs.positionIds && "segmentIds" in rules) {
    throw new TypeError("forward: packed rows need positionIds, which start again in each segment");
  }
  return checkOptions("forward", inputs as object, rules as Record<string, Rule>) as Checked<Rules>;
}

/** The images, which must have this many channels, and this size if one is given. */
export function checkImages(inputs: ModelInputs, channels: number, size: readonly number[] = []): Tensor {
  const expected = `a tensor of shape [batch, ${channels}, ${size.join(", ") || "height, width"}]`;
  const fits = ({ ndim, shape }: Tensor): boolean =>
    ndim === 4 && [channels, ...size].every((n, i) => shape[i + 1] === n);
  return checkInputs(inputs, { pixelValues: tensorThat(expected, fits) }).pixelValues;
}

/** The mask for attention to `tokens`, as `[batch, 1, 1, keys]`. */
export function paddingMask(mask: Tensor | undefined, tokens: Tensor, cache?: GenerationCache): Tensor | undefined {
  if (!mask) return undefined;
  const shape = [tokens.size(0), cache?.maxLength ?? tokens.size(1)];
  if (sameNumbers(mask.shape, shape)) return mask.ne(0).reshape([shape[0], 1, 1, shape[1]]);
  throw new RangeError(`forward: the attention mask has shape ${show(mask.shape)}, but the tokens have ${show(shape)}`);
}

/** 0, 1, 2 and so on, as `[1, length]`. */
export function positionsOf(tokens: Tensor): Tensor {
  return arange(tokens.size(1), { device: tokens.device }).unsqueeze(0);
}

/** A model that learns its positions has none past the last. */
export function assertFits(tokens: Tensor, maxLength: number): void {
  if (tokens.size(1) <= maxLength) return;
  throw new RangeError(
    `forward: the input has ${tokens.size(1)} tokens, but the model takes at most ${maxLength}. ` +
      "Give the tokenizer that as maxLength.",
  );
}
