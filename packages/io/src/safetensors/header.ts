import type { DType, Quantization, Shape } from "@kindling/tensor";
import { BLOCK_BYTES, quantizedBytes } from "../arrays/blocks.ts";
import { ELEMENT_TYPES, type ElementName } from "../arrays/elements.ts";
import { checkShape, entriesOf, sizeOf } from "../arrays/host-array.ts";
import { explainingSync, quote } from "../errors.ts";
import { checkSize, MAX_SAFETENSORS_HEADER_BYTES } from "../limits.ts";
import { isZip } from "../storage/source.ts";

/** A file is the length of its JSON header in this many bytes, the header, and the tensors' bytes. */
export const LENGTH_BYTES = 8;
const METADATA_KEY = "__metadata__";
/** A quantised tensor is a list of bytes. The metadata under this and its name is such as `int4 [8,64]`. */
const BLOCKS_KEY = "kindling.blocks:";
const STORED_AS: Record<DType, ElementName> = {
  float32: "F32",
  float16: "F16",
  bfloat16: "BF16",
  int32: "I32",
  uint8: "U8",
  bool: "BOOL",
};

/** The contents of a safetensors file. */
export interface Safetensors<T> {
  readonly tensors: Record<string, T>;
  /** Empty if the file has none. */
  readonly metadata: Record<string, string>;
}

export interface SafetensorsOptions {
  /** Text to store in the header. */
  readonly metadata?: Readonly<Record<string, string>>;
}

/** What a file's header says of one tensor. */
export interface TensorEntry {
  /** What it loads as by default. */
  readonly dtype: DType;
  readonly shape: Shape;
  /** The format's name for its elements, such as `BF16`. */
  readonly storedAs: string;
  /** Set if those are the bytes of a quantised tensor. */
  readonly quantization?: Quantization;
}

/** An entry, and the range of the file that holds its elements. */
export interface Placed extends TensorEntry {
  readonly storedAs: ElementName;
  readonly begin: number;
  readonly end: number;
}

/** Marks what is to be stored quantised. */
export const IN_BLOCKS: unique symbol = Symbol();

type Shaped = Pick<TensorEntry, "dtype" | "shape"> & { readonly [IN_BLOCKS]?: Quantization };

/** Where the header ends, by the first bytes of a file of `size` bytes. */
export function headerEnd(start: Uint8Array, size: number): number {
  if (size <= LENGTH_BYTES) throw new Error(`truncated: a safetensors file has more than ${size} bytes`);
  if (start[LENGTH_BYTES] !== "{".charCodeAt(0)) {
    const zip = isZip(start) ? ", but a zip archive such as an .npz or PyTorch's .pt. Use loadNpz or loadTorch." : "";
    throw new Error(`not a safetensors file${zip}`);
  }
  const length = Number(new DataView(start.buffer, start.byteOffset).getBigUint64(0, true));
  const end = LENGTH_BYTES + checkSize("the header", length, MAX_SAFETENSORS_HEADER_BYTES);
  if (end > size) throw new Error(`truncated: the header ends at byte ${end}, and the file has ${size}`);
  return end;
}

/** Checks the bytes up to `headerEnd` against the size of the file. */
export function parseHeader(bytes: Uint8Array, size: number): Safetensors<Placed> {
  let header: Record<string, unknown>;
  try {
    header = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes.subarray(LENGTH_BYTES)));
  } catch (cause) {
    throw new Error("corrupted: the header is not valid JSON", { cause });
  }
  const metadata = checkMetadata(header[METADATA_KEY] ?? {});
  const entryOf = (name: string): Placed =>
    withBlocks(parseEntry(header[name], bytes.length), metadata[BLOCKS_KEY + name]);
  const entries = Object.keys(header)
    .filter((name) => name !== METADATA_KEY)
    .map((name) => [name, aboutTensor(name, () => entryOf(name))] as const);
  checkCoverage(entries, bytes.length, size);
  const own = Object.entries(metadata).filter(([key]) => !key.startsWith(BLOCKS_KEY));
  return { tensors: Object.fromEntries(entries), metadata: Object.fromEntries(own) };
}

/** A file's first bytes, its size, and the tensors in the order in which their elements must follow. */
export function layOut<T extends Shaped>(
  tensors: readonly [string, T][],
  metadata: unknown,
): { header: Uint8Array; size: number; ordered: [string, T][] } {
  const width = (value: T): number => ELEMENT_TYPES[STORED_AS[asStored(value).dtype]].bytes;
  // Wide elements go first, so that every tensor is aligned for readers that map the file.
  const ordered = tensors.toSorted(([, a], [, b]) => width(b) - width(a));
  const given = checkMetadata(metadata || {});
  if (Object.keys(given).some((key) => key.startsWith(BLOCKS_KEY)))
    throw new Error(`metadata that starts with ${quote(BLOCKS_KEY)} is reserved`);
  const notes = tensors.flatMap(([name, { [IN_BLOCKS]: blocks, shape }]) =>
    blocks ? [[BLOCKS_KEY + name, `${blocks} [${shape}]`]] : [],
  );
  const entries = new Map<string, object>();
  if (metadata || notes.length > 0) entries.set(METADATA_KEY, { ...given, ...Object.fromEntries(notes) });
  let end = 0;
  for (const [name, value] of ordered) {
    if (name === METADATA_KEY) throw new Error(`safetensors reserves the name ${METADATA_KEY}`);
    const begin = end;
    end += storedBytes(value);
    const { dtype, shape } = asStored(value);
    entries.set(name, { dtype: STORED_AS[dtype], shape, data_offsets: [begin, end] });
  }
  // An object would put names that are numbers before the metadata.
  const members = Array.from(entries, (pair) => pair.map((part) => JSON.stringify(part)).join(":"));
  const json = new TextEncoder().encode(`{${members.join(",")}}`);
  const length = checkSize("the header", Math.ceil(json.length / 8) * 8, MAX_SAFETENSORS_HEADER_BYTES);
  const header = new Uint8Array(LENGTH_BYTES + length).fill(" ".charCodeAt(0));
  new DataView(header.buffer).setBigUint64(0, BigInt(length), true);
  header.set(json, LENGTH_BYTES);
  return { header, size: header.length + end, ordered };
}

function asStored({ dtype, shape, [IN_BLOCKS]: blocks }: Shaped): Shaped {
  return blocks ? { dtype: "uint8", shape: [quantizedBytes(blocks, sizeOf(shape))] } : { dtype, shape };
}

export function storedBytes(value: Shaped): number {
  const { dtype, shape } = asStored(value);
  return sizeOf(shape) * ELEMENT_TYPES[STORED_AS[dtype]].bytes;
}

export function aboutTensor<R>(name: string, work: () => R): R {
  return explainingSync(`tensor ${quote(name)}`, work);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function checkMetadata(metadata: unknown): Record<string, string> {
  if (!isObject(metadata)) throw new TypeError(`metadata must be an object of strings, not ${quote(metadata)}`);
  const checked = entriesOf(metadata).map(([key, value]) => {
    if (typeof value === "string") return [key, value];
    throw new TypeError(`metadata ${quote(key)} must be a string, not ${quote(value)}`);
  });
  return Object.fromEntries(checked);
}

function parseEntry(entry: unknown, bodyStart: number): Placed {
  if (!isObject(entry)) throw new Error(`expected { dtype, shape, data_offsets }, not ${quote(entry)}`);
  const { dtype: name, data_offsets: offsets } = entry;
  if (typeof name !== "string" || !Object.hasOwn(ELEMENT_TYPES, name)) {
    throw new Error(`its dtype is ${quote(name)}, not one of ${Object.keys(ELEMENT_TYPES).join(", ")}`);
  }
  const storedAs = name as ElementName;
  const shape = checkShape(entry.shape);
  if (!Array.isArray(offsets) || offsets.length !== 2 || !offsets.every(Number.isSafeInteger)) {
    throw new Error(`data_offsets must be two whole numbers, not ${quote(offsets)}`);
  }
  const [begin, end] = offsets;
  const needed = sizeOf(shape) * ELEMENT_TYPES[storedAs].bytes;
  if (end - begin !== needed) {
    throw new Error(`${name} of shape ${quote(shape)} takes ${needed} bytes, but data_offsets give ${end - begin}`);
  }
  return { dtype: ELEMENT_TYPES[storedAs].dtype, shape, storedAs, begin: bodyStart + begin, end: bodyStart + end };
}

function withBlocks(entry: Placed, note: string | undefined): Placed {
  if (note === undefined) return entry;
  const [, name = "", sizes] = /^(\w+) \[([\d,]*)\]$/.exec(note) ?? [];
  if (Object.hasOwn(BLOCK_BYTES, name) && entry.storedAs === "U8") {
    const [quantization, shape] = [name as Quantization, checkShape(sizes ? sizes.split(",").map(Number) : [])];
    const fits = quantizedBytes(quantization, sizeOf(shape)) === entry.end - entry.begin;
    if (fits) return { ...entry, dtype: "float32", shape, quantization };
  }
  throw new Error(`corrupted: ${entry.storedAs} of shape ${quote(entry.shape)} cannot be the blocks ${quote(note)}`);
}

/** The tensors must tile the body, so a small file cannot claim the same bytes many times. */
function checkCoverage(entries: (readonly [string, Placed])[], start: number, size: number): void {
  let covered = start;
  for (const [name, { begin, end }] of entries.toSorted(([, a], [, b]) => a.begin - b.begin || a.end - b.end)) {
    if (begin !== covered) {
      throw new Error(`corrupted: tensor ${quote(name)} starts at byte ${begin - start}, not ${covered - start}`);
    }
    covered = end;
  }
  if (covered === size) return;
  const problem = covered > size ? "truncated" : "corrupted";
  throw new Error(
    `${problem}: the header describes ${covered - start} bytes of data, and the file has ${size - start}`,
  );
}
