import { t } from "@kindling/dispatch";
import { opError } from "../../core/errors.ts";
import { broadcastShapes } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, op, tensorType } from "../op.ts";
import { spreadTo } from "../shape/rearrange.ts";
import { afterReading } from "./after-reading.ts";
import { ASYNC_INDEX_OP } from "./arguments.ts";
import { coordinatesOf } from "./masks.ts";
import { slicesAt } from "./take.ts";

/** The coordinates of the elements that are not 0, as int32 `[count, ndim]`. Async: the shape depends on data. */
export const nonzero = op("nonzero", { args: [input], returns: t.promise(tensorType), meta: ASYNC_INDEX_OP }).implement(
  (x): Promise<Tensor> =>
    afterReading("nonzero", (hold) => {
      const source = hold(x);
      return { read: [source], finish: ([data]): Tensor => coordinatesOf(data, source.shape, source) };
    }),
);

/** A vector of the elements where a bool mask is true; the two broadcast. Async: the shape depends on data. */
export const maskedSelect = op("maskedSelect", {
  args: [input, tensorType.arg("mask")],
  returns: t.promise(tensorType),
  meta: ASYNC_INDEX_OP,
}).implement(
  (x, mask): Promise<Tensor> =>
    afterReading("maskedSelect", (hold) => {
      if (mask.dtype !== "bool") throw opError(`the mask must be bool, not ${mask.dtype}`, TypeError);
      const shape = broadcastShapes(x.shape, mask.shape);
      const source = hold(x);
      return {
        read: [spreadTo(mask, shape)],
        finish: ([data]): Tensor =>
          slicesAt(spreadTo(source, shape).flatten(), 0, coordinatesOf(data, [data.length], source).flatten()),
      };
    }),
);
