import { type DType, type Quantization, type Shape, scope, type Tensor, type TensorData } from "@kindling/tensor";
import { allocate, checkOptions, elementBytes, isHalf, writeBytes } from "@kindling/tensor/internal";
import { explaining, quote } from "../errors.ts";
import { checkSize, PIECE_ELEMENTS } from "../limits.ts";
import type { OpenFile } from "../storage/file-storage.ts";
import { BLOCK, BLOCK_BYTES, decodeBlocks, quantizedBytes, SCALE_BYTES, scalesStart } from "./blocks.ts";
import { ELEMENT_TYPES, type ElementName, type ElementType, readElements } from "./elements.ts";
import { LOAD_OPTIONS, type LoadOptions, sizeOf } from "./host-array.ts";

/** A tensor whose elements are still in a file, in row-major order from the byte `begin`. */
export interface Stored {
  /** What it loads as by default. */
  readonly dtype: DType;
  readonly shape: Shape;
  readonly storedAs: ElementName;
  /** Set if its bytes are blocks. */
  readonly quantization?: Quantization;
  readonly file: Pick<OpenFile, "read">;
  readonly begin: number;
}

/** Some of a tensor's elements. With `asStored`, it gives the bytes of the file. */
export function readStored(
  name: string,
  stored: Stored,
  start: number,
  count: number,
  asStored = false,
): Promise<TensorData> {
  const { file, begin, storedAs, quantization } = stored;
  const type = ELEMENT_TYPES[storedAs];
  return explaining(`tensor ${quote(name)}${start > 0 ? `, from element ${start}` : ""}`, async () => {
    if (quantization && !asStored) return readBlocks(stored, quantization, start, count);
    const bytes = await file.read(begin + start * type.bytes, checkSize("it", count * type.bytes));
    return asStored ? bytes : readElements(bytes, type);
  });
}

async function readBlocks(
  { file, begin, shape }: Stored,
  quantization: Quantization,
  start: number,
  count: number,
): Promise<Float32Array> {
  checkSize("it", 4 * count);
  const [first, width] = [Math.floor(start / BLOCK), BLOCK_BYTES[quantization]];
  const blocks = Math.ceil((start + count) / BLOCK) - first;
  const scalesAt = begin + scalesStart(quantization, sizeOf(shape));
  const codes = await file.read(begin + width * first, width * blocks);
  const scales = await file.read(scalesAt + SCALE_BYTES * first, SCALE_BYTES * blocks);
  return decodeBlocks(quantization, codes, scales).slice(start % BLOCK, (start % BLOCK) + count);
}

/** Puts tensors on a device, a piece at a time. All are allocated first, so that what does not fit fails at once. */
export async function loadStored(
  entries: readonly (readonly [name: string, stored: Stored])[],
  options: LoadOptions,
): Promise<Tensor[]> {
  const { device, dtype } = checkOptions("", options, LOAD_OPTIONS);
  const make = ({ shape, storedAs, quantization }: Stored): Tensor => {
    if (quantization) return allocate(shape, "float32", device, dtype === "auto" ? quantization : undefined);
    const type: ElementType = ELEMENT_TYPES[storedAs];
    return allocate(shape, (dtype === "auto" && type.exact) || type.dtype, device);
  };
  const tensors = scope(() => entries.map(([, stored]) => make(stored)));
  try {
    for (const [i, tensor] of tensors.entries()) await fill(tensor, ...entries[i]);
  } catch (error) {
    for (const tensor of tensors) tensor.dispose();
    throw error;
  }
  return tensors;
}

/** Blocks are copied as the bytes that they are. */
async function fill(tensor: Tensor, name: string, stored: Stored): Promise<void> {
  const { quantization } = tensor;
  const [count, width] = quantization
    ? [quantizedBytes(quantization, tensor.numel()), 1]
    : [tensor.numel(), elementBytes(tensor)];
  const asStored = quantization !== null || isHalf(tensor.dtype);
  for (let start = 0; start < count; start += PIECE_ELEMENTS) {
    const length = Math.min(PIECE_ELEMENTS, count - start);
    writeBytes(tensor, width * start, await readStored(name, stored, start, length, asStored));
  }
}
