import { Embedding } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import { is, isFloat, type Type } from "@kindling/tensor/internal";
import { isProjection } from "../blocks/conv1d.ts";
import type { Place } from "./places.ts";

/** How a model's large matrices are stored. It computes in float32 with all of them. */
export type WeightFormat = "float32" | "bfloat16" | "float16" | "int8" | "int4";

export const weightFormat: Type<WeightFormat> = is.oneOf("float32", "bfloat16", "float16", "int8", "int4");

/** The format for one tensor. Norms, biases, small tables and classifiers cost little, and suffer most. */
export function formatOf(
  { owner, tensor }: Place,
  format: WeightFormat,
  vocabulary: unknown,
  inBackbone: boolean,
): WeightFormat {
  if (tensor.ndim !== 2) return "float32";
  const hasTokens = tensor.size(0) === vocabulary && (owner instanceof Embedding || isProjection(owner));
  // It may give the logits, where no later layer evens out the error of 4 bits.
  if (hasTokens) return format === "int4" ? "int8" : format;
  return inBackbone && isProjection(owner) ? format : "float32";
}

export function inFormat(value: Tensor, format: WeightFormat): Tensor {
  if (!isFloat(value.dtype)) return value;
  return format === "int8" || format === "int4" ? value.quantize(format) : value.to(format);
}
