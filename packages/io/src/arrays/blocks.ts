import type { Quantization } from "@kindling/tensor";
import { ELEMENT_TYPES, readElements } from "./elements.ts";

// A quantised tensor's bytes are all its blocks' whole numbers, and then each block's scale as a bfloat16.

export const BLOCK = 32;
export const BLOCK_BYTES: Readonly<Record<Quantization, number>> = { int8: 32, int4: 16 };
export const SCALE_BYTES = 2;

export function quantizedBytes(quantization: Quantization, count: number): number {
  return Math.ceil(count / BLOCK) * (BLOCK_BYTES[quantization] + SCALE_BYTES);
}

export function scalesStart(quantization: Quantization, count: number): number {
  return Math.ceil(count / BLOCK) * BLOCK_BYTES[quantization];
}

/** The values of whole blocks. In 4 bits, a block's first half is in the low bits of its bytes. */
export function decodeBlocks(quantization: Quantization, codes: Uint8Array, scaleBytes: Uint8Array): Float32Array {
  const scales = readElements(scaleBytes, ELEMENT_TYPES.BF16);
  const width = BLOCK_BYTES[quantization];
  const bits = (8 * width) / BLOCK;
  const values = new Float32Array(BLOCK * scales.length);
  for (let i = 0; i < values.length; i++) {
    const block = Math.floor(i / BLOCK);
    const shift = i % BLOCK < width ? 32 - bits : 24;
    values[i] = ((codes[block * width + (i % width)] << shift) >> (32 - bits)) * scales[block];
  }
  return values;
}
