import { t } from "@kindling/dispatch";
import { sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { input, op, tensorType } from "../op.ts";
import { afterReading } from "./after-reading.ts";
import { ASYNC_INDEX_OP, assertIntegers } from "./arguments.ts";
import { binsFor, extremesOf } from "./extremes.ts";
import { scattered } from "./take.ts";

/**
 * How often each of 0, 1, 2 and so on appears in a vector of integers, or the float32 sum of their `weights`.
 * Async: the shape depends on data.
 */
export const bincount = op("bincount", {
  args: [input, tensorType.optional("weights")],
  options: { minlength: t.int.default(0) },
  returns: t.promise(tensorType),
  meta: ASYNC_INDEX_OP,
}).implement(
  (x, weights, { minlength }): Promise<Tensor> =>
    afterReading("bincount", (hold) => {
      assertIntegers("the input", x);
      if (x.ndim !== 1) throw opError(`the input must have one dimension, not shape ${formatShape(x.shape)}`);
      if (minlength < 0) throw opError(`minlength must be 0 or more, not ${minlength}`, RangeError);
      if (weights && !sameNumbers(weights.shape, x.shape)) {
        throw opError(`weights has shape ${formatShape(weights.shape)}, but the input has ${formatShape(x.shape)}`);
      }
      const [values, amounts] = [hold(x), weights && hold(weights)];
      return {
        read: x.numel() > 0 ? extremesOf(x) : [],
        finish(extremes): Tensor {
          const length = Math.max(minlength, extremes.length > 0 ? binsFor(extremes) : 0);
          const added = amounts?.to("float32") ?? filled([], 1, "int32", values.device).expandAs(values);
          const empty = filled([length], 0, added.dtype, values.device);
          return scattered([empty, values, added], { mode: "add", dim: 0 });
        },
      };
    }),
);
