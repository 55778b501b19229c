import type { Expr } from "@kindling/graph";
import type { Tensor } from "../../core/tensor.ts";
import { Formula, map } from "../../primitives/map.ts";
import { op } from "../op.ts";
import { finished, reduceOver, reduction, type SpanOptions, spanOf } from "./span.ts";

/** Whether any element over `dim` is nonzero. */
export const any = op("any", reduction).implement((x, options) => verdict("max", x, options));

/** Whether every element over `dim` is nonzero. */
export const all = op("all", reduction).implement((x, options) => verdict("min", x, options));

const asFlag = new Formula((x: Expr): Expr => x.cast("bool").cast("i32"));

function verdict(reducer: "max" | "min", x: Tensor, options: SpanOptions): Tensor {
  const flags = map(asFlag, [x]);
  // Here, unlike in PyTorch's other reductions, an empty list means no dimension.
  if (Array.isArray(options.dim) && options.dim.length === 0) return flags.gt(0);
  const span = spanOf(x, options);
  return finished(reduceOver(reducer, flags, span).gt(0), span);
}
