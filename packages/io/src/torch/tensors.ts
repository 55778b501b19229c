import { ELEMENT_TYPES, type ElementName } from "../arrays/elements.ts";
import { sizeOf } from "../arrays/host-array.ts";
import type { Stored } from "../arrays/stored.ts";
import { toRowMajor } from "../arrays/strides.ts";
import { quote, UnsupportedArray } from "../errors.ts";
import { checkSize, MAX_DIMENSIONS } from "../limits.ts";
import { Call, isGlobal, PERSISTENT } from "./pickle.ts";
import { type Part, partOf } from "./zip/members.ts";

/** Opens a storage by its key. */
export type Storages = (key: string) => Promise<Part>;

/** A tensor as a pickle describes it. The offset and strides count elements. */
export interface View {
  readonly key: string;
  readonly storedAs: ElementName;
  readonly offset: number;
  readonly shape: readonly number[];
  readonly strides: readonly number[];
}

/** By the storage's class or, for the newer dtypes, which have none, by the dtype. */
const ELEMENTS = new Map<string, ElementName>([
  ["BoolStorage", "BOOL"],
  ["ByteStorage", "U8"],
  ["UntypedStorage", "U8"],
  ["CharStorage", "I8"],
  ["ShortStorage", "I16"],
  ["IntStorage", "I32"],
  ["LongStorage", "I64"],
  ["HalfStorage", "F16"],
  ["BFloat16Storage", "BF16"],
  ["FloatStorage", "F32"],
  ["DoubleStorage", "F64"],
  ["uint16", "U16"],
  ["uint32", "U32"],
  ["uint64", "U64"],
]);

export function elementOf(type: unknown): ElementName {
  if (!isGlobal(type)) throw new Error("corrupted: a storage has no type");
  const element = ELEMENTS.get(type.path.replace(/^torch\.(cuda\.|storage\.)?/, ""));
  if (!element) throw new UnsupportedArray(`its elements are ${quote(type.path)}, which no dtype here holds`);
  return element;
}

/** Null for a call that does not make a plain tensor. */
export function viewOf(call: Call): View | null {
  // A parameter wraps a tensor, and so does a tensor that has attributes.
  const isParameter = /^torch\._utils\._rebuild_parameter(_with_state)?$/.test(call.path);
  const { path, args } = isParameter && call.args[0] instanceof Call ? call.args[0] : call;
  if (/^torch\._tensor\._rebuild_from_type(_v2)?$/.test(path)) {
    const [rebuild, type, inner] = args;
    const isPlain = isGlobal(rebuild) && isGlobal(type) && type.path === "torch.Tensor" && Array.isArray(inner);
    return isPlain ? plainView(rebuild.path, inner) : null;
  }
  return plainView(path, args);
}

function plainView(path: string, args: readonly unknown[]): View | null {
  if (!/^torch\._utils\._rebuild_tensor(_v[23])?$/.test(path)) return null;
  const [storage, offset, shape, strides] = args;
  const id = storage instanceof Call && storage.path === PERSISTENT ? storage.args[0] : null;
  // The oldest files may have a storage that is itself a range of another.
  const [, type, key, , , range] = Array.isArray(id) ? id : [];
  const offsets = [offset, range?.[1] ?? 0];
  const isSound = typeof key === "string" && key.length < 100 && areCounts(offsets) && areCounts(strides);
  if (!isSound || !areCounts(shape) || shape.length !== strides.length || shape.some((size) => size >= 2 ** 31)) {
    throw new Error("corrupted: it does not have a valid storage, offset, shape and strides");
  }
  const [dtype, flags] = path.endsWith("3") ? args.slice(6, 8) : [type, args[6]];
  if (flags instanceof Map && flags.size > 0) throw new UnsupportedArray("it is a negated or conjugated view");
  return { key, storedAs: elementOf(dtype), offset: offsets[0] + offsets[1], shape, strides };
}

function areCounts(values: unknown): values is number[] {
  const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;
  return Array.isArray(values) && values.length <= MAX_DIMENSIONS && values.every(isCount);
}

/** How many elements of its storage a view reaches over. */
export function spanOf({ shape, strides }: View): number {
  return sizeOf(shape) && shape.reduce((last, size, dim) => last + (size - 1) * strides[dim], 1);
}

/** Checks that a view lies within its storage. */
export function storedOf(view: View, storage: Part): Stored {
  const { storedAs, shape, strides } = view;
  const { bytes: width, dtype } = ELEMENT_TYPES[storedAs];
  const size = sizeOf(shape) * width;
  const span = partOf(storage, size && view.offset * width, spanOf(view) * width);
  const isRowMajor = shape.every((length, dim) => length === 1 || strides[dim] === sizeOf(shape.slice(dim + 1)));
  let ordered: Uint8Array | null = null;
  const reorder = async (start: number, length: number): Promise<Uint8Array> => {
    ordered ??= toRowMajor(await span.read(0, checkSize("it", span.size)), width, shape, strides);
    const piece = ordered.subarray(start, start + length);
    if (start + length === size) ordered = null;
    return piece;
  };
  return { dtype, shape, storedAs, begin: 0, file: isRowMajor ? span : { read: reorder } };
}
