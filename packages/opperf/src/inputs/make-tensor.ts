import { type DType, rand, randint, randn, type Shape, scope, type Tensor, tensor } from "@kindling/tensor";
import { isFloat } from "@kindling/tensor/internal";
import type { TensorSpec } from "./input-set.ts";

/** Makes an input on the default device. */
export function makeTensor(spec: TensorSpec, defaultDtype: DType): Tensor {
  const { shape = [], data, dtype = defaultDtype, transposed } = spec;
  return scope(() => {
    const values = data === undefined ? random(shape, dtype, spec) : tensor(data, { dtype });
    return transposed ? values.transpose(-1, -2).contiguous().transpose(-1, -2) : values;
  });
}

function random(shape: Shape, dtype: DType, { low, high }: TensorSpec): Tensor {
  if (dtype === "bool") return rand(shape).lt(0.5);
  const bounded = low !== undefined || high !== undefined;
  const from = low ?? 0;
  const to = high ?? from + 1;
  if (from >= to) throw new RangeError(`low must be below high, but they are ${from} and ${to}`);
  if (isFloat(dtype)) return (bounded ? uniform(shape, from, to) : randn(shape)).to(dtype).clone();
  // No zeros by default, which an integer division would refuse.
  if (!bounded) return randint(10, shape, { low: 1, dtype });
  const least = Math.ceil(dtype === "uint8" ? Math.max(from, 0) : from);
  return randint(Math.max(Math.ceil(to), least + 1), shape, { low: least, dtype });
}

function uniform(shape: Shape, low: number, high: number): Tensor {
  const scaled = rand(shape).mul(high - low);
  return scaled.add(low);
}
