import { t } from "@kindling/dispatch";
import type { Tensor } from "../../../core/tensor.ts";
import { tensorType } from "../../op.ts";

export type Reduction = "mean" | "sum" | "none";

export const reduction = t.literal("mean", "sum", "none").default("mean");
export const target = tensorType.arg("target");
export const asLoss = { returns: tensorType, meta: { category: "loss" } };

export function reduced(losses: Tensor, how: Reduction): Tensor {
  return how === "mean" ? losses.mean() : how === "sum" ? losses.sum() : losses;
}
