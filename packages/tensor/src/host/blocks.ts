import { denseStrides, type Shape, sizeOf } from "@kindling/graph";
import { type Device, streamOf } from "../core/devices.ts";
import { QUANTIZED, type Quantization } from "../core/dtype.ts";
import { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { isWhole } from "../primitives/copy.ts";
import { allocateOn } from "./upload.ts";

/** A quantised tensor that `writeBytes` must fill before it is used. */
export function allocateBlocks(shape: Shape, quantization: Quantization, device?: Device): Tensor {
  return runOp("tensor", () => {
    const storage = allocateOn(streamOf(device), sizeOf(shape), QUANTIZED[quantization]);
    return Tensor.of({ storage, shape, strides: denseStrides(shape), offset: 0 }, "float32");
  });
}

/** A tensor's quantization, unless it is a view whose elements are not its storage's blocks in order. */
export function blocksOf(tensor: Tensor): Quantization | null {
  return isWhole(tensor) ? tensor.quantization : null;
}

/** Bytes of a tensor's storage, from a multiple of 4. */
export async function readBytes(tensor: Tensor, start: number, count: number): Promise<Uint8Array> {
  const { storage } = tensor.view;
  return new Uint8Array(await storage.stream.read(storage, start / 4, Math.ceil(count / 4)), 0, count);
}
