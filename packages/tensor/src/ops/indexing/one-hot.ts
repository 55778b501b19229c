import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { coordinate, Formula, map } from "../../primitives/map.ts";
import { input, op, tensorType } from "../op.ts";
import { afterReading } from "./after-reading.ts";
import { assertIntegers, INDEX_OP } from "./arguments.ts";
import { binsFor, extremesOf } from "./extremes.ts";
import { CLASS, checkedIndex } from "./range-check.ts";

const FROM_DATA = -1;

const isClass = new Formula((label: Expr, position: Expr): Expr => label.eq(position).cast("i32"));

/**
 * An int32 tensor with one more dimension, which holds a 1 at each label and 0 elsewhere. Without `numClasses` the
 * greatest label decides its size, so the result is a promise.
 */
export const oneHot = op("oneHot", {
  args: [input],
  options: { numClasses: t.int.default(FROM_DATA) },
  positional: ["numClasses"],
  returns: t.union(tensorType, t.promise(tensorType)),
  meta: {
    ...INDEX_OP,
    isAsync: (_, given): boolean =>
      [undefined, FROM_DATA].includes(typeof given === "number" ? given : Object(given).numClasses),
  },
})
  .typed<{
    (input: Tensor, options?: { numClasses?: -1 }): Promise<Tensor>;
    (input: Tensor, numClasses: number | { numClasses: number }): Tensor;
  }>()
  .implement((labels, { numClasses }): Tensor | Promise<Tensor> => {
    if (numClasses !== FROM_DATA) return encode(labels, numClasses);
    return afterReading("oneHot", (hold) => {
      assertIntegers("the input", labels);
      if (labels.numel() === 0) throw opError("an empty tensor does not show the number of classes. Pass numClasses.");
      const held = hold(labels);
      return { read: extremesOf(labels), finish: (extremes): Tensor => encode(held, binsFor(extremes)) };
    });
  });

function encode(labels: Tensor, numClasses: number): Tensor {
  assertIntegers("the input", labels);
  if (numClasses < 1) throw opError(`numClasses must be 1 or more, not ${numClasses}`, RangeError);
  return map(isClass, [checkedIndex(labels, numClasses, CLASS).unsqueeze(-1), coordinate([numClasses], 0)]);
}
