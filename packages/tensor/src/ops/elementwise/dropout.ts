import { t } from "@kindling/dispatch";
import type { DataNumber, Expr } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { dataNumber, Formula, linearIndex, map } from "../../primitives/map.ts";
import { nextKey, randomBits } from "../../random/generator.ts";
import { input, op, tensorType } from "../op.ts";
import { assertFloat } from "../promotion.ts";

/** While `training`, zeroes each element with probability `p` and scales the others by `1 / (1 - p)`. */
export const dropout = op("dropout", {
  args: [input],
  options: { p: t.number.default(0.5), training: t.boolean.default(true) },
  positional: ["p"],
  returns: tensorType,
  meta: { category: "random" },
}).implement((x, { p, training }) => {
  if (!(p >= 0 && p <= 1)) throw opError(`p must be between 0 and 1, not ${p}`, RangeError);
  if (!training || p === 0) return x.to(x.dtype);
  assertFloat({ input: x });
  const threshold = Math.floor(p * (2 ** 32 - 1)) - 2 ** 31;
  return applyMask([x], [...nextKey(), dataNumber(threshold, "int32"), p === 1 ? 0 : 1 / (1 - p)]);
});

/** All that decides a mask, which is drawn again for the gradient rather than stored. */
type Mask = readonly [key0: DataNumber, key1: DataNumber, threshold: DataNumber, scale: number];

const masked = new Formula((x: Expr, position: Expr, key0: Expr, key1: Expr, threshold: Expr, scale: Expr): Expr => {
  const isDropped = randomBits(position, key0, key1).lt(threshold);
  return x.mul(isDropped.select(0, scale));
});

const applyMask: (inputs: [Tensor], mask: Mask) => Tensor = differentiable<[Tensor], Mask>({
  name: "dropout",
  forward: ([x], mask) => map(masked, [x, linearIndex(x.shape), ...mask]),
  backward: (grad, { attributes }) => [applyMask([grad], attributes)],
});
