import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { coordinate, Formula } from "../../primitives/map.ts";
import { input, op, tensorType } from "../op.ts";
import { asElement } from "../promotion.ts";
import { asLeaf, type Blank, blank, blankLike, computed, creationOptions, size } from "./options.ts";

const creation = { options: creationOptions, returns: tensorType, meta: { category: "creation" } };
const fillValue = t.union(t.number, t.boolean).arg("fillValue");

/** A tensor of zeros. */
export const zeros = /* @__PURE__ */ op("zeros", { ...creation, args: [size] }).implement((shape, options) =>
  constant(blank(shape, options), 0),
);

/** A tensor of ones. */
export const ones = /* @__PURE__ */ op("ones", { ...creation, args: [size] }).implement((shape, options) =>
  constant(blank(shape, options), 1),
);

/** A tensor of one value. By default it is bool for a boolean, and float32 for any number. */
export const full = /* @__PURE__ */ op("full", { ...creation, args: [size, fillValue] }).implement(
  (shape, value, options) => constant(blank(shape, options, typeof value === "boolean" ? "bool" : "float32"), value),
);

/** Zeros with the shape, dtype, device and memory order of `input`. */
export const zerosLike = /* @__PURE__ */ op("zerosLike", { ...creation, args: [input] }).implement((model, options) =>
  constant(blankLike(model, options), 0),
);

/** Ones with the shape, dtype, device and memory order of `input`. */
export const onesLike = /* @__PURE__ */ op("onesLike", { ...creation, args: [input] }).implement((model, options) =>
  constant(blankLike(model, options), 1),
);

/** One value with the shape, dtype, device and memory order of `input`. */
export const fullLike = /* @__PURE__ */ op("fullLike", { ...creation, args: [input, fillValue] }).implement(
  (model, value, options) => constant(blankLike(model, options), value),
);

/** An `n` by `m` matrix with ones on its diagonal; square by default. */
export const eye = /* @__PURE__ */ op("eye", {
  ...creation,
  args: [t.int.arg("n")],
  options: { m: t.nullable(t.int).default(null), ...creationOptions },
}).implement((n, options) => {
  const matrix = blank([n, options.m ?? n], options);
  return computed(matrix, onDiagonal, [coordinate(matrix.shape, 0), coordinate(matrix.shape, 1)]);
});

const onDiagonal = /* @__PURE__ */ new Formula((row: Expr, column: Expr): Expr => row.eq(column));

function constant(target: Blank, value: number | boolean): Tensor {
  const { shape, dtype, device, order } = target;
  return asLeaf(filled(shape, asElement(value, dtype), dtype, device, order), target);
}
