export type { Architecture, Backbone, Head, Task } from "./architectures/architecture.ts";
export { registerArchitecture } from "./architectures/table.ts";
export { GenerationCache } from "./blocks/cache.ts";
export type { ModelInputs } from "./blocks/inputs.ts";
export type { ModelConfig } from "./config/read.ts";
export type { GenerateOptions } from "./generation/options.ts";
export { AutoConfig } from "./hub/auto-config.ts";
export type { DownloadProgress, HubOptions } from "./hub/hub.ts";
export type { LoraOptions } from "./lora/apply.ts";
export * as lora from "./lora/index.ts";
export {
  AutoModel,
  AutoModelForCausalLM,
  AutoModelForImageClassification,
  AutoModelForMaskedLM,
  AutoModelForSeq2SeqLM,
  AutoModelForSequenceClassification,
  AutoModelForTokenClassification,
  type AutoModelOutput,
} from "./models/auto.ts";
export type { AutoModelOptions, ClassifierOptions, PretrainedOptions } from "./models/from-pretrained.ts";
export { type InputsWithLabels, type ModelOutput, PreTrainedModel } from "./models/pretrained.ts";
export type { ChatMessage } from "./text/chat.ts";
export {
  AutoTokenizer,
  type ChatOptions,
  type EncodeBatchOptions,
  type EncodedBatch,
  type EncodeOptions,
  type Tokenizer,
} from "./text/tokenizer.ts";
export { AutoImageProcessor, type ImageProcessor } from "./vision/image-processor.ts";
export type { WeightFormat } from "./weights/formats.ts";
