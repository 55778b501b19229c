import type { TensorData } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import { decodeBlocks, scalesStart } from "../arrays/blocks.ts";
import { ELEMENT_TYPES, readElements, storedElements, unpackedSize } from "../arrays/elements.ts";
import { checkHostArray, entriesOf, type HostArray, type Named, sizeOf } from "../arrays/host-array.ts";
import { checkSize } from "../limits.ts";
import {
  aboutTensor,
  headerEnd,
  layOut,
  type Placed,
  parseHeader,
  type Safetensors,
  type SafetensorsOptions,
} from "./header.ts";

/** Checks a whole safetensors file and unpacks it into ordinary memory. It touches no device. */
export function decodeSafetensors(bytes: Uint8Array): Safetensors<HostArray> {
  const { tensors, metadata } = parseHeader(bytes.subarray(0, headerEnd(bytes, bytes.length)), bytes.length);
  let total = 0;
  for (const entry of Object.values(tensors)) total += unpackedSize(entry, sizeOf(entry.shape));
  checkSize("the tensors", total);
  const arrays = Object.entries(tensors).map(([name, entry]): [string, HostArray] => {
    const data = aboutTensor(name, () => decode(bytes.subarray(entry.begin, entry.end), entry));
    return [name, { dtype: entry.dtype, shape: entry.shape, data }];
  });
  return { tensors: Object.fromEntries(arrays), metadata };
}

function decode(bytes: Uint8Array, { storedAs, shape, quantization }: Placed): TensorData {
  if (!quantization) return readElements(bytes, ELEMENT_TYPES[storedAs]);
  const count = sizeOf(shape);
  return decodeBlocks(quantization, bytes, bytes.subarray(scalesStart(quantization, count))).slice(0, count);
}

/** The bytes of a safetensors file. The same arguments always give the same bytes. */
export function encodeSafetensors(
  tensors: Named<HostArray>,
  options: SafetensorsOptions = {},
): Uint8Array<ArrayBuffer> {
  const { metadata } = checkOptions("", options, { metadata: is.optional(is.anything) });
  const arrays = entriesOf(tensors);
  for (const [name, array] of arrays) aboutTensor(name, () => checkHostArray(array));
  const { header, size, ordered } = layOut(arrays, metadata);
  const bytes = new Uint8Array(checkSize("the file", size));
  let offset = 0;
  for (const part of [header, ...ordered.map(([, { data, dtype }]) => storedElements(data, dtype))]) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}
