import type { Expr } from "@kindling/graph";
import type { Tensor } from "../core/tensor.ts";
import { Formula, map } from "./map.ts";

// PyTorch adds and multiplies integers in int64. Without that, a total that leaves int32 must throw, and not wrap.

const tooLarge = (): string => 'the result does not fit int32. Convert first, with to("float32").';

const toFloat = new Formula((x: Expr): Expr => x.cast("f32"));
/** Wrapping is off by a multiple of 2^32, which is far more than rounding. NaN is an overflow times 0. */
const unwrapped = new Formula(
  (total: Expr, estimate: Expr): Expr =>
    total.guard(
      estimate
        .sub(total.cast("f32"))
        .abs()
        .gt(2 ** 30)
        .not(),
      tooLarge,
    ),
);
/** An addition overflows when the sign of its result is that of neither term. */
const unwrappedStep = new Formula(
  (total: Expr, term: Expr): Expr => total.guard(total.sub(term).xor(total).and(term.xor(total)).ge(0), tooLarge),
);

/** `total(...terms)`. For int32 it is computed in float32 as well, to check on the device that it has not wrapped. */
export function checkedTotal(terms: readonly Tensor[], total: (...terms: Tensor[]) => Tensor): Tensor {
  const result = total(...terms);
  if (result.dtype !== "int32") return result;
  return map(unwrapped, [result, total(...terms.map((term) => map(toFloat, [term])))]);
}

/** The same for `sums` whose last `terms` are known, such as running sums, where rounding could add up. */
export function checkedAddition(sums: Tensor, terms: Tensor): Tensor {
  return sums.dtype === "int32" ? map(unwrappedStep, [sums, terms]) : sums;
}
