import type { Shape } from "@kindling/tensor";
import { ELEMENT_TYPES, type ElementName, type ElementType, readElements, unpackedSize } from "../arrays/elements.ts";
import { checkShape, type HostArray, sizeOf } from "../arrays/host-array.ts";
import { explainingSync, quote } from "../errors.ts";
import { checkSize, MAX_SAFETENSORS_HEADER_BYTES } from "../limits.ts";
import { isZip } from "../storage/source.ts";
import { checkMetadata, isObject, LENGTH_BYTES, METADATA_KEY, type Safetensors } from "./format.ts";

interface Entry {
  readonly name: string;
  readonly type: ElementType;
  readonly shape: Shape;
  readonly begin: number;
  readonly end: number;
}

/** Checks a whole safetensors file and unpacks it into ordinary memory. It touches no device. */
export function decodeSafetensors(bytes: Uint8Array): Safetensors<HostArray> {
  const { header, body } = split(bytes);
  const metadata = checkMetadata(header[METADATA_KEY] ?? {});
  const entries = Object.keys(header)
    .filter((name) => name !== METADATA_KEY)
    .map((name) => explainingSync(`tensor ${quote(name)}`, () => parseEntry(name, header[name])));
  checkCoverage(entries, body.length);
  checkSize(
    "the tensors",
    entries.reduce((total, { type, shape }) => total + unpackedSize(type, sizeOf(shape)), 0),
  );
  const tensors = entries.map(({ name, type, shape, begin, end }): [string, HostArray] => {
    const data = explainingSync(`tensor ${quote(name)}`, () => readElements(body.subarray(begin, end), type));
    return [name, { dtype: type.dtype, shape, data }];
  });
  return { tensors: Object.fromEntries(tensors), metadata };
}

function split(bytes: Uint8Array): { header: Record<string, unknown>; body: Uint8Array } {
  if (bytes.length <= LENGTH_BYTES)
    throw new Error(`truncated: a safetensors file has more than ${bytes.length} bytes`);
  const length = Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  if (bytes[LENGTH_BYTES] !== "{".charCodeAt(0)) {
    throw new Error(
      `not a safetensors file${isZip(bytes) ? ", but a zip archive such as an .npz or PyTorch's .pt" : ""}`,
    );
  }
  const bodyStart = LENGTH_BYTES + checkSize("the header", length, MAX_SAFETENSORS_HEADER_BYTES);
  if (bodyStart > bytes.length) {
    throw new Error(`truncated: the header ends at byte ${bodyStart}, and the file has ${bytes.length}`);
  }
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes.subarray(LENGTH_BYTES, bodyStart));
    return { header: JSON.parse(text), body: bytes.subarray(bodyStart) };
  } catch (cause) {
    throw new Error("corrupted: the header is not valid JSON", { cause });
  }
}

function parseEntry(name: string, entry: unknown): Entry {
  if (!isObject(entry)) throw new Error(`expected { dtype, shape, data_offsets }, not ${quote(entry)}`);
  const { dtype, data_offsets: offsets } = entry;
  if (typeof dtype !== "string" || !Object.hasOwn(ELEMENT_TYPES, dtype)) {
    throw new Error(`its dtype is ${quote(dtype)}, not one of ${Object.keys(ELEMENT_TYPES).join(", ")}`);
  }
  const type = ELEMENT_TYPES[dtype as ElementName];
  const shape = checkShape(entry.shape);
  if (!Array.isArray(offsets) || offsets.length !== 2 || !offsets.every(Number.isSafeInteger)) {
    throw new Error(`data_offsets must be two whole numbers, not ${quote(offsets)}`);
  }
  const [begin, end] = offsets;
  const needed = sizeOf(shape) * type.bytes;
  if (end - begin !== needed) {
    throw new Error(`${dtype} of shape ${quote(shape)} takes ${needed} bytes, but data_offsets give ${end - begin}`);
  }
  return { name, type, shape, begin, end };
}

/** The tensors must tile the body, so a small file cannot claim the same bytes many times. */
function checkCoverage(entries: Entry[], length: number): void {
  let covered = 0;
  for (const { name, begin, end } of entries.toSorted((a, b) => a.begin - b.begin || a.end - b.end)) {
    if (begin !== covered) throw new Error(`corrupted: tensor ${quote(name)} starts at byte ${begin}, not ${covered}`);
    covered = end;
  }
  if (covered === length) return;
  const problem = covered > length ? "truncated" : "corrupted";
  throw new Error(`${problem}: the header describes ${covered} bytes of data, and the file has ${length}`);
}
