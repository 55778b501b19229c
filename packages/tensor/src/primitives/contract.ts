import { type Backend, broadcastStrides, denseStrides, sizeOf, type View } from "@kindling/graph";
import { context } from "../core/context.ts";
import { opError } from "../core/errors.ts";
import { broadcastShapes } from "../core/shape.ts";
import type { Tensor } from "../core/tensor.ts";
import { filled } from "./copy.ts";
import { record } from "./record.ts";

/**
 * `(left * right).sum(the last depthRank dimensions)` for float32 tensors that broadcast, as a tuned matrix product
 * that never stores the products. The operands may be any views, overlapping windows and flips included. `order`
 * lists the result's dimensions from outermost to innermost in memory.
 */
export function contract(left: Tensor, right: Tensor, depthRank: number, order?: readonly number[]): Tensor {
  const space = broadcastShapes(left.shape, right.shape);
  const shape = space.slice(0, space.length - depthRank);
  if (sizeOf(space) === 0) return filled(shape, 0, "float32", left.device, order);

  const spread = ({ view }: Tensor): View => ({
    storage: view.storage,
    shape: space,
    strides: broadcastStrides(view, space),
    offset: view.offset,
  });
  const result = { shape, strides: denseStrides(shape, order), dtype: "float32" } as const;
  return record({ kind: "contract", ...precisionOf(left, right) }, [spread(left), spread(right)], result);
}

/** What the operands of a product are rounded to. */
export function precisionOf(left: Tensor, right: Tensor): { float16: boolean; bfloat16: boolean } {
  const float16 = context.precision === "mixed-float16";
  const { backend } = left.view.storage.stream;
  if (float16 && !backend.info.float16) {
    throw opError(
      `precision "mixed-float16" needs a GPU with the shader-f16 feature, which ${backend.info.description} does not have. ` +
        'Use precision "float32".',
    );
  }
  const asked = context.precision === "mixed-bfloat16";
  if (asked) sayIfSlow(backend);
  // Two operands that are bfloat16 already lose nothing by being multiplied as such.
  const bfloat16 = asked || (!float16 && left.view.storage.format === "bf16" && right.view.storage.format === "bf16");
  return { float16, bfloat16 };
}

const told = new WeakSet<Backend>();

function sayIfSlow(backend: Backend): void {
  if (told.has(backend)) return;
  told.add(backend);
  const { features, description } = backend.info;
  const reason = features.bfloat16?.reason;
  if (reason) console.warn(`kindling: ${description} does not multiply in bfloat16: ${reason}.`);
}
