import { type Shape, sizeOf } from "@kindling/graph";
import { letFinalizersRun } from "../core/collector.ts";
import { context } from "../core/context.ts";
import type { DType, TensorData } from "../core/dtype.ts";
import { opError } from "../core/errors.ts";
import type { Tensor } from "../core/tensor.ts";
import { flush } from "../execution/buffered.ts";
import { runOp } from "../execution/run-op.ts";
import { asRowMajor } from "../primitives/copy.ts";

/** A value, or arrays of them to any depth. */
export type NestedArray<T> = T | NestedArray<T>[];

export async function readData(tensor: Tensor, into?: TensorData): Promise<TensorData> {
  const spare = into && spareBufferOf(into, tensor);
  const bytes = await withRowMajor(tensor, ({ view: { storage, offset } }) =>
    storage.stream.read(storage, tensor.numel() === 0 ? 0 : offset, tensor.numel(), spare),
  );
  await letFinalizersRun();
  if (into && bytes !== spare) into.set(decode(bytes, tensor.dtype));
  return into ?? decode(bytes, tensor.dtype);
}

/** Checks an array that is to be read into, and gives its buffer if a device could fill that directly. */
function spareBufferOf(into: TensorData, tensor: Tensor): ArrayBuffer | undefined {
  const type = decode(new ArrayBuffer(0), tensor.dtype).constructor;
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
  const bytes = withRowMajor(tensor, ({ view: { storage, offset } }) => {
    if (context.buffering) flush();
    return storage.stream.readSync(storage, tensor.numel() === 0 ? 0 : offset, tensor.numel());
  });
  return decode(bytes, tensor.dtype);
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

function withRowMajor<R>(tensor: Tensor, use: (rowMajor: Tensor) => R): R {
  const rowMajor = runOp("data", () => asRowMajor(tensor));
  try {
    return use(rowMajor);
  } finally {
    if (rowMajor !== tensor) rowMajor.dispose();
  }
}

function decode(bytes: ArrayBuffer, dtype: DType): TensorData {
  if (dtype === "float32") return new Float32Array(bytes);
  return dtype === "int32" ? new Int32Array(bytes) : new Uint8Array(new Int32Array(bytes));
}
