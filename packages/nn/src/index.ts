// biome-ignore-all assist/source/organizeImports: what comes from the tensor package is grouped by its use
export { buffer, parameter } from "@kindling/tensor";
export { binaryCrossEntropy, binaryCrossEntropyWithLogits, crossEntropy, nllLoss } from "@kindling/tensor";
export { ctcLoss, huberLoss, klDiv, l1Loss, mseLoss, smoothL1Loss } from "@kindling/tensor";
export { im2col as unfold } from "@kindling/tensor";
export * as init from "./init/index.ts";
export * from "./layers/activation.ts";
export { BatchNorm1d, BatchNorm2d, BatchNorm3d, type BatchNormOptions } from "./layers/batch-norm.ts";
export {
  Conv1d,
  Conv2d,
  Conv3d,
  type ConvOptions,
  ConvTranspose2d,
  ConvTranspose3d,
  type ConvTransposeOptions,
} from "./layers/conv.ts";
export { Dropout, Dropout2d } from "./layers/dropout.ts";
export { Embedding, EmbeddingBag } from "./layers/embedding.ts";
export { Linear } from "./layers/linear.ts";
export {
  BCELoss,
  BCEWithLogitsLoss,
  CrossEntropyLoss,
  CTCLoss,
  HuberLoss,
  KLDivLoss,
  L1Loss,
  MSELoss,
  NLLLoss,
  SmoothL1Loss,
} from "./layers/loss.ts";
export { GroupNorm, LayerNorm, RMSNorm } from "./layers/norm.ts";
export {
  AdaptiveAvgPool1d,
  AdaptiveAvgPool2d,
  AdaptiveAvgPool3d,
  AvgPool1d,
  AvgPool2d,
  AvgPool3d,
  MaxPool1d,
  MaxPool2d,
  MaxPool3d,
  Unfold,
  Upsample,
} from "./layers/pool.ts";
export { GRUCell, LSTMCell, RNNCell } from "./layers/recurrent/cells.ts";
export { GRU, LSTM, type RecurrentOptions, RNN, type SequenceOptions } from "./layers/recurrent/layers.ts";
export { Sequential } from "./layers/sequential.ts";
export { Flatten, Identity, Unflatten } from "./layers/shape.ts";
export {
  type AttentionOptions,
  MultiheadAttention,
  type MultiheadAttentionOptions,
} from "./layers/transformer/attention.ts";
export { type CachedAttentionOptions, KVCache } from "./layers/transformer/kv-cache.ts";
export {
  TransformerDecoderLayer,
  TransformerEncoderLayer,
  type TransformerLayerOptions,
} from "./layers/transformer/layers.ts";
export { generateSquareSubsequentMask } from "./layers/transformer/masks.ts";
export { RotaryEmbedding, type RotaryEmbeddingOptions } from "./layers/transformer/rotary.ts";
export { TransformerDecoder, TransformerEncoder } from "./layers/transformer/stacks.ts";
export type { ForwardHook, ForwardPreHook, HookHandle } from "./module/hooks.ts";
export { Module, type UnaryModule } from "./module/module.ts";
export { withRoot } from "./module/running.ts";
export type { LoadOptions, LoadResult, StateDict } from "./module/state-dict.ts";
export { summary } from "./module/describe.ts";
export { type Served, type ServeOptions, serve } from "./serving/serve.ts";
