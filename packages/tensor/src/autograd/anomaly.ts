import { Expr } from "@kindling/graph";
import { within } from "../core/context.ts";
import { Tensor } from "../core/tensor.ts";
import { Formula, map } from "../primitives/map.ts";

const nanGuard = new Formula(
  (x: Expr): Expr => Expr.constant(0, "i32").guard(x.isNan().not(), () => "the result holds the first NaN"),
);

/**
 * Runs the synchronous `fn` checking the result of every op, forward and backward. The first NaN throws, on a GPU
 * at the next read, with the op, its layer and the line that called it. It is slow.
 */
export function detectAnomaly<R>(fn: () => R): R {
  return within("detectAnomaly", "detectingAnomalies", true, fn);
}

/** Must be called inside an op. */
export function assertNoNan<R>(result: R): R {
  for (const value of Array.isArray(result) ? result : [result]) {
    if (value instanceof Tensor && value.dtype === "float32") map(nanGuard, [value]).dispose();
  }
  return result;
}
