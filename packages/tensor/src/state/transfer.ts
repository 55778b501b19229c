import type { Stream, View } from "@kindling/graph";
import { leafOf } from "../autograd/leaf.ts";
import type { Cell } from "../core/cell.ts";
import { leaveToCollector } from "../core/collector.ts";
import { context } from "../core/context.ts";
import { type Device, startDevice } from "../core/devices.ts";
import type { DType } from "../core/dtype.ts";
import { opError } from "../core/errors.ts";
import { willChange } from "../core/journal.ts";
import { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { allocateOn, upload } from "../host/upload.ts";
import { isWhole } from "../primitives/copy.ts";

const CHANGED_WHILE_MOVING =
  "to: a tensor or its gradient changed while it was being moved, so nothing was moved. Await to() before you go on.";

/** A copy on `device`, which is started if needed. Gradients do not cross devices. */
export async function transfer(source: Tensor, device: Device): Promise<Tensor> {
  const tracked = source.requiresGrad && context.gradEnabled;
  // The source may be freed, or assigned to, while the device starts.
  const held = Tensor.owned(source.view, source.dtype);
  if (tracked) held.cell.connect(source.cell.edge);
  try {
    const stream = await startDevice(device);
    if (stream === held.view.storage.stream) {
      const same = Tensor.of(held.view, held.dtype);
      same.cell.connect(held.cell.edge);
      same.isView = true;
      return same;
    }
    if (tracked) {
      throw opError(`to: gradients cannot flow from ${device} back to ${held.device}. Use detach().to("${device}").`);
    }
    return await copyTo(held, stream);
  } finally {
    held.dispose();
  }
}

/** Moves tensors and their gradients under the handles that they have. If one cannot move, none does. */
export async function relocate(tensors: readonly Tensor[], device: Device): Promise<void> {
  const stream = await startDevice(device);
  const elsewhere = (): { cell: Cell; view: View; dtype: DType }[] =>
    tensors.flatMap((tensor) =>
      [tensor.cell, leafOf(tensor)?.grad].flatMap((cell) =>
        cell?.view && cell.view.storage.stream !== stream ? { cell, view: cell.view, dtype: tensor.dtype } : [],
      ),
    );
  const moving = elsewhere();
  const sources = moving.map(({ view, dtype }) => Tensor.owned(view, dtype));
  const copies = await Promise.allSettled(sources.map((source) => copyTo(source, stream)));
  const copied = new Map(moving.map(({ cell, view }) => [cell, view]));
  const left = new Set(elsewhere().map(({ cell }) => cell));
  const failed =
    copies.find((copy) => copy.status === "rejected") ??
    ([...left].some((cell) => cell.view !== copied.get(cell)) && { reason: opError(CHANGED_WHILE_MOVING) });
  copies.forEach((copy, i) => {
    sources[i].dispose();
    if (copy.status === "rejected") return;
    if (!failed && left.has(moving[i].cell)) {
      willChange(moving[i].cell);
      moving[i].cell.rebind(copy.value.view);
    }
    copy.value.dispose();
  });
  if (failed) throw failed.reason;
  // One that had no finalizer needs one where storage cannot be evicted.
  if (stream.inFlight && moving.length > 0) for (const tensor of tensors) leaveToCollector(tensor);
}

async function copyTo(source: Tensor, stream: Stream): Promise<Tensor> {
  const { view, shape, dtype } = source;
  if (!source.quantization && !isWhole(source)) {
    const data = await source.data();
    return runOp("to", () => upload(data, shape, dtype, stream));
  }
  // The bytes as they are, so that nothing is expanded on the way.
  const { length, format, bytes } = view.storage;
  const words = new Int32Array(await view.storage.stream.read(view.storage, 0, bytes / 4));
  const storage = allocateOn(stream, length, format);
  stream.write(storage, 0, words);
  return Object.assign(Tensor.of({ ...view, storage }, dtype), { isView: !isWhole(source) });
}
