import { isPlainObject } from "@kindling/dispatch";
import { Expr } from "@kindling/graph";
import { assertSynchronous, context, within } from "../core/context.ts";
import { isFloat } from "../core/dtype.ts";
import { Tensor } from "../core/tensor.ts";
import { runAs } from "../execution/run-op.ts";
import { rowMajorOrder } from "../primitives/copy.ts";
import { dataNumber, Formula, type MapOperand, map } from "../primitives/map.ts";
import { reduce } from "../primitives/reduce.ts";

/**
 * Runs the synchronous `fn` checking the result of every op, forward and backward. The first NaN throws, and so does
 * an infinity that an op makes from finite inputs. The error, on a GPU at the next read, names the op, its layer and
 * the line that called it. It is slow.
 */
export function detectAnomaly<R>(fn: () => R): R {
  return assertSynchronous("detectAnomaly", within("checkResult", checkResult, fn));
}

/** Fails the running step with `toError(value)` unless every element is finite. It waits for no device. */
export function requireFinite(tensor: Tensor, toError: (value: number) => Error): void {
  const origin = {
    op: "requireFinite",
    layer: context.layer,
    toError: (value: string): Error => toError(Number(value)),
  };
  if (isFloats(tensor)) runAs(origin, () => map(finiteGuard, [tensor]).dispose());
}

const isInfinite = (x: Expr): Expr => x.abs().gt(3.4028234663852886e38);
const signUnlessNan = (x: Expr): Expr =>
  x.isNan().select(Expr.constant(0, "i32"), x.lt(0).select(Expr.constant(-1, "i32"), 1));

const finiteGuard = new Formula(
  (x: Expr): Expr => signUnlessNan(x).guard(x.isNan().or(isInfinite(x)).not(), (sign) => String(sign * Infinity)),
);
const anomalyGuard = new Formula(
  (x: Expr, infinityIsMeant: Expr): Expr =>
    signUnlessNan(x).guard(
      x
        .isNan()
        .or(isInfinite(x).and(infinityIsMeant.eq(0)))
        .not(),
      (sign) =>
        sign === 0
          ? "the result holds the first NaN"
          : `the result holds ${sign * Infinity}, though its inputs are finite`,
    ),
);
const markInfinities = new Formula((x: Expr, found: Expr): Expr => found.max(isInfinite(x).cast("i32")));

/** Must be called inside an op. */
function checkResult(result: unknown, inputs?: readonly unknown[]): void {
  const results = leavesOf(result).filter(isFloats);
  if (results.length === 0) return;
  const given = leavesOf(inputs);
  // Masks hold infinities on purpose, and pass them on.
  const asked =
    !inputs || given.some((value) => typeof value === "number" && Math.abs(Math.fround(value)) === Infinity);
  let isMeant: MapOperand = dataNumber(Number(asked), "int32");
  for (const input of given.filter(isFloats)) {
    const found: Tensor = reduce("max", map(markInfinities, [input, isMeant]), rowMajorOrder(input.shape));
    isMeant = Tensor.of({ ...found.view, shape: [], strides: [] }, "int32");
  }
  for (const value of results) map(anomalyGuard, [value, isMeant]).dispose();
}

function leavesOf(value: unknown): unknown[] {
  return Array.isArray(value) || isPlainObject(value) ? Object.values(value).flatMap(leavesOf) : [value];
}

function isFloats(value: unknown): value is Tensor {
  return value instanceof Tensor && isFloat(value.dtype) && !value.isDisposed && value.numel() > 0;
}
