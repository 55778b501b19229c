import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { DIGITS, isFloat, isHalf } from "../../core/dtype.ts";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { assertFits } from "../../host/upload.ts";
import { dataNumber, Formula, linearIndex, map } from "../../primitives/map.ts";
import { nextKey, randomBits } from "../../random/generator.ts";
import { input, op, tensorType } from "../op.ts";
import { integerBelow, normal, uniform } from "./draws.ts";
import { asLeaf, type Blank, blank, blankLike, checkedCount, computed, creationOptions, size } from "./options.ts";

const random = { options: creationOptions, returns: tensorType, meta: { category: "random" } };

const uniformFloats = /* @__PURE__ */ new Formula(uniform);
/** On the grid that a narrower float has below 1, so that none rounds up to that. */
const coarseFloats = /* @__PURE__ */ new Formula(
  (position: Expr, key0: Expr, key1: Expr, steps: Expr): Expr =>
    uniform(position, key0, key1).mul(steps).floor().div(steps),
);
const normalFloats = /* @__PURE__ */ new Formula(normal);
const words = /* @__PURE__ */ new Formula(randomBits);
const integers = /* @__PURE__ */ new Formula(
  (position: Expr, key0: Expr, key1: Expr, low: Expr, count: Expr): Expr =>
    integerBelow(count, position, key0, key1).add(low),
);

/** Uniform random floats in [0, 1). */
export const rand = /* @__PURE__ */ op("rand", { ...random, args: [size] }).implement((shape, options) =>
  floats(blank(shape, options), uniformFloats),
);

/** Normal random floats with mean 0 and variance 1. */
export const randn = /* @__PURE__ */ op("randn", { ...random, args: [size] }).implement((shape, options) =>
  floats(blank(shape, options), normalFloats),
);

/** Like `rand`, with the shape, device and memory order of `input`. */
export const randLike = /* @__PURE__ */ op("randLike", { ...random, args: [input] }).implement((model, options) =>
  floats(blankLike(model, options), uniformFloats),
);

/** Like `randn`, with the shape, device and memory order of `input`. */
export const randnLike = /* @__PURE__ */ op("randnLike", { ...random, args: [input] }).implement((model, options) =>
  floats(blankLike(model, options), normalFloats),
);

/** Uniform random integers from `low` up to but not including `high`; int32 by default. */
export const randint = /* @__PURE__ */ op("randint", {
  ...random,
  args: [t.int.arg("high"), size],
  options: { low: t.int.default(0), ...creationOptions },
}).implement((high, shape, options) => {
  const { low } = options;
  const count = high - low;
  if (count < 1 || count >= 2 ** 32) {
    throw opError(`high must be above low, by less than 2 ** 32, but low is ${low} and high is ${high}`, RangeError);
  }
  const target = blank(shape, options, "int32");
  for (const value of [low, high - 1]) assertHolds(target, value);
  const range = [dataNumber(low, "int32"), dataNumber(count | 0, "int32")];
  return computed(target, integers, [linearIndex(target.shape), ...nextKey(), ...range]);
});

/** The integers from 0 to `n - 1` in a random order; int32 by default. */
export const randperm = /* @__PURE__ */ op("randperm", { ...random, args: [t.int.arg("n")] }).implement(
  (n, options) => {
    const target = blank([checkedCount(n, "n")], options, "int32");
    assertHolds(target, Math.max(n - 1, 0));
    // No two positions get the same word, so there are no ties to favour an order.
    const order = map(words, [linearIndex(target.shape), ...nextKey()], { device: target.device }).argsort();
    return asLeaf(target.dtype === "int32" ? order : order.to(target.dtype), target);
  },
);

function floats(target: Blank, formula: Formula): Tensor {
  if (!isFloat(target.dtype)) {
    throw opError(`it makes float32, not ${target.dtype}. Pass { dtype: "float32" }, or use randint().`, TypeError);
  }
  const draw = [linearIndex(target.shape), ...nextKey()];
  if (formula !== uniformFloats || !isHalf(target.dtype)) return computed(target, formula, draw);
  return computed(target, coarseFloats, [...draw, 2 ** (DIGITS[target.dtype] as number)]);
}

/** Throws unless the dtype tells `value` from its neighbours. */
function assertHolds({ dtype }: Blank, value: number): void {
  assertFits(value, dtype);
  if (dtype === "bool" ? value !== 0 && value !== 1 : Math.abs(value) > 2 ** (DIGITS[dtype] ?? 32)) {
    throw opError(`${dtype} cannot hold every whole number up to ${value}. Use int32.`, RangeError);
  }
}
