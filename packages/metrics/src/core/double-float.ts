import { type Tensor, where } from "@kindling/tensor";

/** Numbers held as the sum of two float32 tensors, which carries about 14 digits. */
export type DoubleFloat = readonly [high: Tensor, low: Tensor];

export function addDoubleFloats([aHigh, aLow]: DoubleFloat, [bHigh, bLow]: DoubleFloat): DoubleFloat {
  const [high, error] = exactSum(aHigh, bHigh);
  return exactSum(high, error.add(aLow).add(bLow));
}

/** Knuth's two-sum: the rounded sum, and what rounding lost. */
export function exactSum(a: Tensor, b: Tensor): DoubleFloat {
  const sum = opaque(a.add(b));
  const fromB = opaque(sum.sub(a));
  const lost = opaque(a.sub(opaque(sum.sub(fromB)))).add(opaque(b.sub(fromB)));
  return [sum, where(sum.isfinite(), lost, 0)];
}

/** Shader compilers may simplify `(a + b) - a` to `b`, but not through a factor that they only get at run time. */
function opaque(value: Tensor): Tensor {
  return value.mul(1);
}
