import type { Tensor } from "@kindling/tensor";
import { storage } from "#storage";
import {
  download,
  downloadAll,
  type HostArray,
  type LoadOptions,
  type Savable,
  upload,
  uploadAll,
} from "../arrays/host-array.ts";
import { decodeSource, type Source } from "../storage/source.ts";
import { decodeNpy, encodeNpy } from "./npy.ts";
import { decodeNpz, encodeNpz, type NpzOptions } from "./npz.ts";

/** Reads the array in an `.npy` file. */
export async function loadNpy(source: Source, options: LoadOptions = {}): Promise<Tensor> {
  return upload(await decodeSource(source, (bytes) => decodeNpy(bytes, options)), options);
}

/** Writes an `.npy` file, atomically, with the value that the tensor has at the call. */
export async function saveNpy(path: string, value: Tensor | HostArray): Promise<void> {
  await storage.write(path, encodeNpy(await download(value)));
}

/** Reads the arrays in an `.npz` file. Nothing reaches the device until all of the file has been checked. */
export async function loadNpz(source: Source, options: LoadOptions = {}): Promise<Record<string, Tensor>> {
  return uploadAll(await decodeSource(source, (bytes) => decodeNpz(bytes, options)), options);
}

/** Writes an `.npz` file, atomically, with the values that the tensors have at the call. */
export async function saveNpz(path: string, tensors: Savable, options: NpzOptions = {}): Promise<void> {
  await storage.write(path, encodeNpz(await downloadAll(tensors), options));
}
