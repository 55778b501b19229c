import { readElements, storedElements, unpackedSize } from "../arrays/elements.ts";
import { checkHostArray, type HostArray, type LoadOptions, sizeOf } from "../arrays/host-array.ts";
import { toRowMajor } from "../arrays/strides.ts";
import { checkSize } from "../limits.ts";
import { readHeader, writeHeader } from "./header.ts";

/** Checks an `.npy` file and unpacks it into ordinary memory, in row-major order. It touches no device. */
export function decodeNpy(bytes: Uint8Array, { dtype }: Pick<LoadOptions, "dtype"> = {}): HostArray {
  const { type, bigEndian, fortranOrder, shape, bodyStart } = readHeader(bytes);
  const [needed, present] = [sizeOf(shape) * type.bytes, bytes.length - bodyStart];
  if (needed !== present) {
    const problem = needed > present ? "truncated" : "corrupted";
    throw new Error(`${problem}: the header describes ${needed} bytes of data, and the file has ${present}`);
  }
  checkSize("the array", unpackedSize(type, sizeOf(shape)));
  const body = bytes.subarray(bodyStart);
  const strides = shape.map((_, dim) => sizeOf(shape.slice(0, dim)));
  const data = readElements(fortranOrder ? toRowMajor(body, type.bytes, shape, strides) : body, type, { bigEndian });
  return { dtype: (dtype === "auto" && type.exact) || type.dtype, shape, data };
}

/** The bytes of an `.npy` file, the same as NumPy writes. */
export function encodeNpy(array: HostArray): Uint8Array<ArrayBuffer> {
  const { dtype, shape, data } = checkHostArray(array);
  const header = writeHeader(dtype, shape);
  const body = storedElements(data, dtype === "bfloat16" ? "float32" : dtype);
  const bytes = new Uint8Array(checkSize("the file", header.length + body.length));
  bytes.set(header);
  bytes.set(body, header.length);
  return bytes;
}
