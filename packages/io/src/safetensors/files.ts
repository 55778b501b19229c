import type { Tensor } from "@kindling/tensor";
import { storage } from "#storage";
import { downloadAll, type LoadOptions, type Savable, uploadAll } from "../arrays/host-array.ts";
import { decodeSource, type Source } from "../storage/source.ts";
import { decodeSafetensors } from "./decode.ts";
import { encodeSafetensors } from "./encode.ts";
import type { Safetensors, SafetensorsOptions } from "./format.ts";

/** Reads a safetensors file. Nothing reaches the device until all of the file has been checked. */
export async function loadSafetensors(source: Source, options: LoadOptions = {}): Promise<Safetensors<Tensor>> {
  const { tensors, metadata } = await decodeSource(source, decodeSafetensors);
  return { tensors: uploadAll(tensors, options), metadata };
}

/** Writes a safetensors file, atomically, with the values that the tensors have at the call. */
export async function saveSafetensors(path: string, tensors: Savable, options: SafetensorsOptions = {}): Promise<void> {
  await storage.write(path, encodeSafetensors(await downloadAll(tensors), options));
}
