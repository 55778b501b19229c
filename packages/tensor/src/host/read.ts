import { isRowMajor, type Shape, type Storage, sizeOf } from "@kindling/graph";
import { letFinalizersRun } from "../core/collector.ts";
import { context } from "../core/context.ts";
import { type DType, isFloat, type TensorData } from "../core/dtype.ts";
import { opError } from "../core/errors.ts";
import type { Tensor } from "../core/tensor.ts";
import { flush } from "../execution/buffered.ts";
import { runOp } from "../execution/run-op.ts";
import { asFloat, asRowMajor, copy, rowMajorOrder, viewOf } from "../primitives/copy.ts";

/** A value, or arrays of them to any depth. */
export type NestedArray<T> = T | NestedArray<T>[];

/** Numbers in arrays that are nested `Rank` deep. */
export type ArrayOfRank<Rank extends number> = Rank extends 0 | 1 | 2 | 3 | 4 | 5 ? Ranks[Rank] : NestedArray<number>;
type Ranks = [number, number[], number[][], number[][][], number[][][][], number[][][][][]];

/** Of floats in a smaller format, so many are widened at a time, as all might not fit on the device. */
const WIDENED_AT_ONCE = 2 ** 22;

export async function readData(tensor: Tensor, into?: TensorData): Promise<TensorData> {
  const spare = into && spareBufferOf(into, tensor);
  if (isReadInPieces(tensor)) {
    const whole = into ?? new Float32Array(tensor.numel());
    await Promise.all(mapPieces(tensor, async (piece, start) => whole.set(await readData(piece), start)));
    return whole;
  }
  const { bytes, decode } = startRead(tensor, (storage, start, words) =>
    storage.stream.read(storage, start, words, spare),
  );
  const buffer = await bytes;
  await letFinalizersRun();
  if (into && buffer !== spare) into.set(decode(buffer));
  return into ?? decode(buffer);
}

/** Checks an array that is to be read into, and gives its buffer if a device could fill that directly. */
function spareBufferOf(into: TensorData, tensor: Tensor): ArrayBuffer | undefined {
  const type = arrayTypeOf(tensor.dtype);
  const { buffer, length, byteLength } = into;
  if (!(into instanceof type) || length !== tensor.numel()) {
    throw opError(`data: the array to read into must be a ${type.name} of ${tensor.numel()} elements`, TypeError);
  }
  const isWhole = buffer instanceof ArrayBuffer && buffer.byteLength === byteLength;
  return isWhole && byteLength === 4 * length ? buffer : undefined;
}

export function readDataSync(tensor: Tensor): TensorData {
  if (!canReadSync(tensor)) {
    throw opError(
      `a tensor on ${tensor.device} cannot be read synchronously. Use \`await t.data()\` or \`await t.item()\`.`,
    );
  }
  if (isReadInPieces(tensor)) {
    const whole = new Float32Array(tensor.numel());
    mapPieces(tensor, (piece, start) => whole.set(readDataSync(piece), start));
    return whole;
  }
  const { bytes, decode } = startRead(tensor, (storage, start, words) => {
    if (context.buffering) flush();
    return storage.stream.readSync(storage, start, words);
  });
  return decode(bytes);
}

export function canReadSync(tensor: Tensor): boolean {
  return tensor.view.storage.stream.backend.readSync !== undefined;
}

export function nest(data: TensorData, shape: Shape): NestedArray<number> {
  if (shape.length === 0) return data[0];
  if (shape.length === 1) return Array.from(data);
  const inner = shape.slice(1);
  const step = sizeOf(inner);
  return Array.from({ length: shape[0] }, (_, i) => nest(data.subarray(i * step, (i + 1) * step), inner));
}

function isReadInPieces(tensor: Tensor): boolean {
  const { storage, shape, strides } = tensor.view;
  return (
    tensor.numel() > WIDENED_AT_ONCE && storage.type === "f32" && storage.format !== "f32" && isRowMajor(shape, strides)
  );
}

function mapPieces<R>(tensor: Tensor, read: (piece: Tensor, start: number) => R): R[] {
  return Array.from({ length: Math.ceil(tensor.numel() / WIDENED_AT_ONCE) }, (_, i): R => {
    const start = i * WIDENED_AT_ONCE;
    const shape = [Math.min(WIDENED_AT_ONCE, tensor.numel() - start)];
    const piece = viewOf(tensor, { shape, strides: [1], offset: tensor.view.offset + start });
    try {
      return read(piece, start);
    } finally {
      piece.dispose();
    }
  });
}

/** Reads the words that hold a tensor's elements in row-major order. The device widens floats first. */
function startRead<Bytes>(
  tensor: Tensor,
  read: (storage: Storage, start: number, words: number) => Bytes,
): { bytes: Bytes; decode(buffer: ArrayBuffer): TensorData } {
  const readable = runOp("data", () => {
    const { type, format } = tensor.view.storage;
    if (type !== "f32" || format === "f32") return asRowMajor(tensor);
    return copy(asFloat(tensor, "float32"), rowMajorOrder(tensor.shape));
  });
  const [type, count] = [arrayTypeOf(tensor.dtype), tensor.numel()];
  const perWord = 4 / type.BYTES_PER_ELEMENT;
  const first = count === 0 ? 0 : readable.view.offset;
  const skipped = first % perWord;
  try {
    return {
      bytes: read(readable.view.storage, Math.floor(first / perWord), Math.ceil((skipped + count) / perWord)),
      decode(buffer: ArrayBuffer): TensorData {
        const all = new type(buffer);
        return all.length === count ? all : all.slice(skipped, skipped + count);
      },
    };
  } finally {
    if (readable !== tensor) readable.dispose();
  }
}

function arrayTypeOf(dtype: DType): typeof Float32Array | typeof Int32Array | typeof Uint8Array {
  return isFloat(dtype) ? Float32Array : dtype === "int32" ? Int32Array : Uint8Array;
}
