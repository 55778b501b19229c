import { checkOptions, is } from "@kindling/tensor/internal";
import { ELEMENT_TYPES, readElements, storedElements, unpackedSize } from "../arrays/elements.ts";
import { checkHostArray, entriesOf, type HostArray, type Named, sizeOf } from "../arrays/host-array.ts";
import { checkSize } from "../limits.ts";
import { aboutTensor, headerEnd, layOut, parseHeader, type Safetensors, type SafetensorsOptions } from "./header.ts";

/** Checks a whole safetensors file and unpacks it into ordinary memory. It touches no device. */
export function decodeSafetensors(bytes: Uint8Array): Safetensors<HostArray> {
  const { tensors, metadata } = parseHeader(bytes.subarray(0, headerEnd(bytes, bytes.length)), bytes.length);
  let total = 0;
  for (const { storedAs, shape } of Object.values(tensors))
    total += unpackedSize(ELEMENT_TYPES[storedAs], sizeOf(shape));
  checkSize("the tensors", total);
  const arrays = Object.entries(tensors).map(([name, { dtype, shape, storedAs, begin, end }]): [string, HostArray] => {
    const data = aboutTensor(name, () => readElements(bytes.subarray(begin, end), ELEMENT_TYPES[storedAs]));
    return [name, { dtype, shape, data }];
  });
  return { tensors: Object.fromEntries(arrays), metadata };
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
