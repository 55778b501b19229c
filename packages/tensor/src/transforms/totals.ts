import type { Storage, View } from "@kindling/graph";
import { Tensor } from "../core/tensor.ts";
import { times } from "../primitives/map.ts";
import { append } from "../primitives/record.ts";
import type { Batch } from "./batch.ts";
import { type Primitive, sampleOf } from "./rules.ts";

/**
 * Runs a mapped backward pass, which sums the gradients of what the samples share with `total`. A weight's gradient is
 * a product, so the samples join its depth, as they would without `vmap`, and each one's own is never computed.
 */
export function withTotals<R>(batch: Batch, pass: (total: (all: Tensor) => Tensor) => R): R {
  const products = new Map<Storage, Primitive>();
  batch.onRecord = (primitive: Primitive, { storage }: View): void => {
    const { operation, operands, format } = primitive;
    if (format !== "f32" || !operands.every((operand) => operand.storage?.type === "f32")) return;
    if (operation.kind !== "contract" && (operands.length !== 2 || operation !== times.typedFor(operands))) return;
    products.set(storage, primitive);
    for (const operand of operands) operand.storage?.retain();
  };
  try {
    return pass((all) => {
      const product = products.get(all.view.storage);
      if (!product || all.requiresGrad || all.numel() === 0) return all.sum(0);
      return Tensor.of({ ...sampleOf(all.view, 0), storage: overAllSamples(product) }, all.dtype);
    });
  } finally {
    batch.onRecord = null;
    for (const { operands } of products.values()) for (const { storage } of operands) storage?.release();
  }
}

function overAllSamples({ operation, operands, shape, strides }: Primitive): Storage {
  const inDepth = (axes: readonly number[]): number[] => axes.slice(1).toSpliced(shape.length - 1, 0, axes[0]);
  const views = (operands as View[]).map((view) => ({
    ...view,
    shape: inDepth(view.shape),
    strides: inDepth(view.strides),
  }));
  const contraction = operation.kind === "contract" ? operation : ({ kind: "contract", float16: false } as const);
  return append(contraction, views, "f32", shape.slice(1), strides.slice(1)).storage;
}
