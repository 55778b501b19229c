import type { DType, Shape } from "@kindling/tensor";
import { ELEMENT_TYPES, type ElementName, type ElementType } from "../arrays/elements.ts";
import { checkShape } from "../arrays/host-array.ts";
import { quote, UnsupportedArray } from "../errors.ts";
import { checkSize, MAX_NPY_HEADER_BYTES } from "../limits.ts";
import { isZip } from "../storage/source.ts";

/** A file is these bytes, two of version, the length of its header, the header as a Python dict, and the elements. */
const MAGIC = [0x93, ...new TextEncoder().encode("NUMPY")];
const LENGTH_AT = 8;
const ALIGNMENT = 64;
/** NumPy has no bfloat16, so that is written as the float32 that it equals. */
const DESCRIPTIONS = { float32: "<f4", float16: "<f2", bfloat16: "<f4", int32: "<i4", uint8: "|u1", bool: "|b1" };

export interface Header {
  readonly type: ElementType;
  readonly bigEndian: boolean;
  readonly fortranOrder: boolean;
  readonly shape: Shape;
  readonly bodyStart: number;
}

export function readHeader(bytes: Uint8Array): Header {
  if (MAGIC.some((byte, i) => i < bytes.length && bytes[i] !== byte)) {
    throw new Error(`not an .npy file${isZip(bytes) ? ", but a zip archive. Use loadNpz." : ""}`);
  }
  if (bytes.length < LENGTH_AT + 4) throw new Error(`truncated: an .npy file has more than ${bytes.length} bytes`);
  const version = bytes[MAGIC.length];
  if (version < 1 || version > 3) throw new Error(`its format version is ${version}, and only 1 to 3 are known`);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const length = version === 1 ? view.getUint16(LENGTH_AT, true) : view.getUint32(LENGTH_AT, true);
  const start = LENGTH_AT + (version === 1 ? 2 : 4);
  const bodyStart = start + checkSize("the header", length, MAX_NPY_HEADER_BYTES);
  if (bodyStart > bytes.length) throw new Error("truncated: it ends inside its header");
  return { ...parseDict(new TextDecoder().decode(bytes.subarray(start, bodyStart))), bodyStart };
}

export function writeHeader(dtype: DType, shape: Shape): Uint8Array {
  const tuple = `(${shape.join(", ")}${shape.length === 1 ? "," : ""})`;
  const dict = `{'descr': '${DESCRIPTIONS[dtype]}', 'fortran_order': False, 'shape': ${tuple}, }`;
  const start = LENGTH_AT + 2;
  const length = Math.ceil((start + dict.length + 1) / ALIGNMENT) * ALIGNMENT - start;
  const text = new TextEncoder().encode(`${dict.padEnd(length - 1)}\n`);
  return Uint8Array.of(...MAGIC, 1, 0, length & 255, length >> 8, ...text);
}

function parseDict(text: string): Omit<Header, "bodyStart"> {
  const field = (name: string, value: string): string => {
    const found = new RegExp(`["']${name}["']\\s*:\\s*(${value})`).exec(text);
    if (!found) throw new Error(`corrupted: the header has no valid ${name}`);
    return found[1];
  };
  const description = field("descr", `["'][^"']*["']|\\[`);
  if (description === "[") throw new UnsupportedArray("it holds records. Save each field as an array of its own.");
  // Python 2 wrote an L after each length.
  const lengths = field("shape", String.raw`\(\s*(\d+L?\s*,\s*)*(\d+L?\s*)?\)`).match(/\d+/g) ?? [];
  return {
    type: elementTypeOf(description.slice(1, -1)),
    bigEndian: description[1] === ">",
    fortranOrder: field("fortran_order", "True|False") === "True",
    shape: checkShape(lengths.map(Number)),
  };
}

function elementTypeOf(description: string): ElementType {
  const [, kind = "", bytes] = /^[<>|=]([biuf])(\d)$/.exec(description) ?? [];
  const name = kind + bytes === "b1" ? "BOOL" : `${kind.toUpperCase()}${8 * Number(bytes)}`;
  if (Object.hasOwn(ELEMENT_TYPES, name)) return ELEMENT_TYPES[name as ElementName];
  const held = description.includes("O") ? "pickled Python objects" : `elements of type ${quote(description)}`;
  throw new UnsupportedArray(`it holds ${held}, and only booleans, integers and floats of up to 64 bits can be read`);
}
