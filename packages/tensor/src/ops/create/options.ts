import { t } from "@kindling/dispatch";
import type { Shape } from "@kindling/graph";
import type { Device } from "../../core/devices.ts";
import type { DType } from "../../core/dtype.ts";
import { opError } from "../../core/errors.ts";
import { checkedShape } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { orderOf } from "../../primitives/copy.ts";
import { type Formula, type MapOperand, map } from "../../primitives/map.ts";
import { deviceType, dtypeType, intList } from "../op.ts";

export const size = intList.arg("size");

export const creationOptions = {
  dtype: t.nullable(dtypeType).default(null),
  device: t.nullable(deviceType).default(null),
  requiresGrad: t.boolean.default(false),
};

export interface CreationOptions {
  readonly dtype: DType | null;
  readonly device: Device | null;
  readonly requiresGrad: boolean;
}

/** All about a new tensor but its elements. */
export interface Blank {
  readonly shape: Shape;
  readonly dtype: DType;
  readonly device: Device | undefined;
  readonly order?: readonly number[];
  readonly requiresGrad: boolean;
}

export function blank(shape: Shape, options: CreationOptions, defaultDtype: DType = "float32"): Blank {
  const { dtype, device, requiresGrad } = options;
  return { shape: checkedShape(shape), dtype: dtype ?? defaultDtype, device: device ?? undefined, requiresGrad };
}

export function blankLike(model: Tensor, { dtype, device, requiresGrad }: CreationOptions): Blank {
  const { shape } = model;
  return { shape, dtype: dtype ?? model.dtype, device: device ?? model.device, order: orderOf(model), requiresGrad };
}

/** Fills a blank from a formula, converted to its dtype. */
export function computed(target: Blank, formula: Formula, operands: readonly MapOperand[]): Tensor {
  const { shape, dtype, device, order } = target;
  const values = map(formula, operands, { shape, device, order });
  return asLeaf(values.dtype === dtype ? values : values.to(dtype), target);
}

/** Makes a new tensor a leaf if it is to require a gradient. */
export function asLeaf(created: Tensor, { requiresGrad }: Blank): Tensor {
  created.requiresGrad = requiresGrad;
  return created;
}

export function checkedCount(count: number, name: string): number {
  if (count >= 0) return count;
  throw opError(`${name} must be 0 or more, not ${count}`, RangeError);
}
