// What Kindling's own packages need of this one. It is no part of the public API, and may change in any release.
export { realPath } from "#storage";
export { ELEMENT_TYPES, type ElementName, readElements, storedElements } from "./arrays/elements.ts";
export { loadStored, readStored, type Stored } from "./arrays/stored.ts";
export { explaining, quote } from "./errors.ts";
export { SafetensorsFile } from "./safetensors/read.ts";
export { shardsIn, splitPath } from "./safetensors/shards.ts";
export { keepingBlocks, safetensorsBlocks } from "./safetensors/write.ts";
export { about, decodeSource, openSource } from "./storage/source.ts";
export { openTorch, type WeightsFile } from "./torch/load.ts";
