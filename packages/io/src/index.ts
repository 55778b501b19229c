export { storage } from "#storage";
export type { HostArray, LoadOptions, Named } from "./arrays/host-array.ts";
export { decodeSafetensors } from "./safetensors/decode.ts";
export { encodeSafetensors } from "./safetensors/encode.ts";
export { loadSafetensors, saveSafetensors } from "./safetensors/files.ts";
export type { Safetensors, SafetensorsOptions } from "./safetensors/format.ts";
export type { FileStorage, StoredFile } from "./storage/file-storage.ts";
export type { Source } from "./storage/source.ts";
