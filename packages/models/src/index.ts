export type { DownloadProgress, HubOptions } from "./hub/hub.ts";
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
