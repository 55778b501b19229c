// What Kindling's own packages need of this one. It is no part of the public API, and may change in any release.
export { ELEMENT_TYPES, type ElementName, readElements, storedElements } from "./arrays/elements.ts";
export { SafetensorsFile } from "./safetensors/read.ts";
export { shardsIn } from "./safetensors/shards.ts";
export { safetensorsBlocks } from "./safetensors/write.ts";
export { decodeSource } from "./storage/source.ts";
export { openTorch, type WeightsFile } from "./torch/load.ts";
