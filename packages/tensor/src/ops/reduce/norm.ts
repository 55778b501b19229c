import { t } from "@kindling/dispatch";
import { differentiable } from "../../autograd/differentiable.ts";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { pointwise } from "../elementwise/pointwise.ts";
import { op } from "../op.ts";
import { assertFloat } from "../promotion.ts";
import { aligned, assertNotEmpty, overDims, reduction, type Span, spanOf } from "./span.ts";

/** `sum(|x| ** ord) ** (1 / ord)` over `dim`. `ord` may be ±Infinity, or 0 to count the nonzero elements. */
export const vectorNorm = /* @__PURE__ */ op("vectorNorm", {
  ...reduction,
  options: { ord: t.number.default(2), ...overDims },
  positional: ["ord", "dim"],
}).implement((x, { ord, ...over }) => {
  assertFloat({ input: x });
  if (Number.isNaN(ord)) throw opError("ord must not be NaN", RangeError);
  if (ord === 2) return rootOfSquares(x.square().sum(over));
  if (ord === 1) return x.abs().sum(over);
  if (ord === 0) return x.ne(0).sum(over).to("float32");
  if (ord === Infinity) return x.abs().amax(over);
  if (ord === -Infinity) return x.abs().amin(over);
  const span = spanOf(x, over);
  if (ord < 0) assertNotEmpty(span);
  return generalNorm([x], { span, ord });
});

/** A square root whose gradient at 0 is 0 rather than infinite: the subgradient of a norm. */
export const rootOfSquares = pointwise({
  value: (x) => x.sqrt(),
  saves: "output",
  gradients: [(grad, root) => grad.div(root.add(root).maskedFill(root.eq(0), Infinity))],
});

const generalNorm = /* @__PURE__ */ differentiable<[Tensor], { span: Span; ord: number }>({
  name: "vectorNorm",
  forward([x], { span: { dim, keepdim }, ord }, { save }) {
    const powers = x.abs().pow(ord);
    const norm = powers.sum({ dim, keepdim }).pow(1 / ord);
    save(x, norm);
    return norm;
  },
  backward(grad, { saved: [x, result], attributes: { span, ord } }) {
    const norm = aligned(result, span);
    const isFlat = x.eq(0).logicalOr(norm.eq(0));
    const share = x.abs().maskedFill(isFlat, 1).div(norm.maskedFill(isFlat, 1));
    const slope = share.pow(ord - 1).mul(x.sign());
    return [slope.maskedFill(isFlat, 0).mul(aligned(grad, span))];
  },
});
