import { type DType, type Shape, scope, type Tensor, type TensorData } from "@kindling/tensor";
import { allocate, checkOptions, isHalf, writeElements } from "@kindling/tensor/internal";
import { explaining, quote } from "../errors.ts";
import { checkSize, PIECE_ELEMENTS } from "../limits.ts";
import type { OpenFile } from "../storage/file-storage.ts";
import { ELEMENT_TYPES, type ElementName, type ElementType, readElements } from "./elements.ts";
import { LOAD_OPTIONS, type LoadOptions } from "./host-array.ts";

/** A tensor whose elements are still in a file, in row-major order from the byte `begin`. */
export interface Stored {
  /** What it loads as by default. */
  readonly dtype: DType;
  readonly shape: Shape;
  readonly storedAs: ElementName;
  readonly file: Pick<OpenFile, "read">;
  readonly begin: number;
}

/** Some of a tensor's elements. With `asStored`, it gives the bytes of the file. */
export function readStored(
  name: string,
  { file, begin, storedAs }: Stored,
  start: number,
  count: number,
  asStored = false,
): Promise<TensorData> {
  const type = ELEMENT_TYPES[storedAs];
  return explaining(`tensor ${quote(name)}${start > 0 ? `, from element ${start}` : ""}`, async () => {
    const bytes = await file.read(begin + start * type.bytes, checkSize("it", count * type.bytes));
    return asStored ? bytes : readElements(bytes, type);
  });
}

/** Puts tensors on a device, a piece at a time. All are allocated first, so that what does not fit fails at once. */
export async function loadStored(
  entries: readonly (readonly [name: string, stored: Stored])[],
  options: LoadOptions,
): Promise<Tensor[]> {
  const { device, dtype } = checkOptions("", options, LOAD_OPTIONS);
  const make = ({ shape, storedAs }: Stored): Tensor => {
    const type: ElementType = ELEMENT_TYPES[storedAs];
    return allocate(shape, (dtype === "auto" && type.exact) || type.dtype, device);
  };
  const tensors = scope(() => entries.map(([, stored]) => make(stored)));
  try {
    for (const [i, tensor] of tensors.entries()) {
      for (let start = 0, count = tensor.numel(); start < count; start += PIECE_ELEMENTS) {
        const length = Math.min(PIECE_ELEMENTS, count - start);
        writeElements(tensor, start, await readStored(...entries[i], start, length, isHalf(tensor.dtype)));
      }
    }
  } catch (error) {
    for (const tensor of tensors) tensor.dispose();
    throw error;
  }
  return tensors;
}
