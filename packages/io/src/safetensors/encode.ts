import { checkOptions, is } from "@kindling/tensor/internal";
import { bytesOf } from "../arrays/elements.ts";
import { checkHostArray, entriesOf, type HostArray, type Named } from "../arrays/host-array.ts";
import { explainingSync, quote } from "../errors.ts";
import { checkSize, MAX_SAFETENSORS_HEADER_BYTES } from "../limits.ts";
import { checkMetadata, LENGTH_BYTES, METADATA_KEY, type SafetensorsOptions } from "./format.ts";

const DTYPE_NAMES = { float32: "F32", int32: "I32", uint8: "U8", bool: "BOOL" };

/** The bytes of a safetensors file. The same arguments always give the same bytes. */
export function encodeSafetensors(
  tensors: Named<HostArray>,
  options: SafetensorsOptions = {},
): Uint8Array<ArrayBuffer> {
  const { metadata } = checkOptions("", options, { metadata: is.optional(is.anything) });
  const arrays = entriesOf(tensors);
  for (const [name, array] of arrays) {
    if (name === METADATA_KEY) throw new Error(`safetensors reserves the name ${METADATA_KEY}`);
    explainingSync(`tensor ${quote(name)}`, () => checkHostArray(array));
  }
  // Wide elements go first, so that every tensor is aligned for readers that map the file.
  arrays.sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);

  const header = new Map<string, object>();
  if (metadata) header.set(METADATA_KEY, checkMetadata(metadata));
  let bodyLength = 0;
  for (const [name, { dtype, shape, data }] of arrays) {
    header.set(name, { dtype: DTYPE_NAMES[dtype], shape, data_offsets: [bodyLength, bodyLength + data.byteLength] });
    bodyLength += data.byteLength;
  }
  const json = new TextEncoder().encode(JSON.stringify(Object.fromEntries(header)));
  const headerLength = checkSize("the header", Math.ceil(json.length / 8) * 8, MAX_SAFETENSORS_HEADER_BYTES);

  let offset = LENGTH_BYTES + headerLength;
  const bytes = new Uint8Array(checkSize("the file", offset + bodyLength));
  new DataView(bytes.buffer).setBigUint64(0, BigInt(headerLength), true);
  bytes.fill(" ".charCodeAt(0), LENGTH_BYTES, offset).set(json, LENGTH_BYTES);
  for (const [, { data }] of arrays) {
    bytes.set(bytesOf(data), offset);
    offset += data.byteLength;
  }
  return bytes;
}
