import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { isFloat } from "../../core/dtype.ts";
import { opError } from "../../core/errors.ts";
import { assertFits } from "../../host/upload.ts";
import { dataNumber, Formula, linearIndex, structural } from "../../primitives/map.ts";
import { op, tensorType } from "../op.ts";
import { blank, checkedCount, computed, creationOptions } from "./options.ts";

const meta = { category: "creation" };

/** From `start` up to but not including `end`. By default it is int32 if all three numbers are whole. */
export const arange = op("arange", {
  args: [t.number.arg("end")],
  options: { start: t.number.default(0), step: t.number.default(1), ...creationOptions },
  returns: tensorType,
  meta,
}).implement((end, options) => {
  const { start, step } = options;
  const steps = (end - start) / step;
  if (!(Number.isFinite(steps) && Number.isFinite(step) && steps >= 0)) {
    throw opError(`cannot get from ${start} to ${end} in steps of ${step}`, RangeError);
  }
  const count = Math.abs(Math.ceil(steps));
  const isWhole = Number.isInteger(start) && Number.isInteger(step);
  const target = blank([count], options, isWhole && Number.isInteger(end) ? "int32" : "float32");
  if (count > 0) for (const value of [start, start + (count - 1) * step]) assertFits(value, target.dtype);

  // Counting from the element nearest zero, no sum cancels.
  const nearest = Math.max(Math.min(Math.round(-start / step), count - 1), 0);
  const numbers = [start + nearest * step, step].map((value) =>
    isWhole && !isFloat(target.dtype) ? dataNumber(value | 0, "int32") : value,
  );
  return computed(target, progression, [linearIndex(target.shape), dataNumber(nearest, "int32"), ...numbers]);
});

const progression = new Formula(
  (i: Expr, anchor: Expr, atAnchor: Expr, step: Expr): Expr => i.sub(anchor).cast(step.type).mul(step).add(atAnchor),
);

/** `steps` evenly spaced values from `start` to `end`, both included. */
export const linspace = op("linspace", {
  args: [t.number.arg("start"), t.number.arg("end"), t.int.arg("steps")],
  options: creationOptions,
  returns: tensorType,
  meta,
}).implement((start, end, steps, options) => {
  const target = blank([checkedCount(steps, "steps")], options);
  for (const value of [start, end]) assertFits(value, target.dtype);
  const step = steps > 1 ? (end - start) / (steps - 1) : 0;
  const operands = [linearIndex(target.shape), structural(steps), start, steps > 1 ? end : start, step];
  return computed(target, fromNearerEnd, operands);
});

const fromNearerEnd = new Formula((i: Expr, steps: Expr, start: Expr, end: Expr, step: Expr): Expr => {
  const nearStart = i.lt(steps.shr(1));
  const distance = nearStart.select(i, i.sub(steps).add(1));
  return distance.cast("f32").mul(step).add(nearStart.select(start, end));
});
