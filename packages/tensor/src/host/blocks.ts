import type { Quantization } from "../core/dtype.ts";
import type { Tensor } from "../core/tensor.ts";
import { isWhole } from "../primitives/copy.ts";

/** A tensor's quantization, unless it is a view whose elements are not its storage's blocks in order. */
export function blocksOf(tensor: Tensor): Quantization | null {
  return isWhole(tensor) ? tensor.quantization : null;
}

/** Bytes of a tensor's storage, from a multiple of 4. */
export async function readBytes(tensor: Tensor, start: number, count: number): Promise<Uint8Array> {
  const { storage } = tensor.view;
  return new Uint8Array(await storage.stream.read(storage, start / 4, Math.ceil(count / 4)), 0, count);
}
