import { isPlainObject } from "@kindling/dispatch";
import { castFloat } from "../autograd/cast.ts";
import { type DType, isFloat, isHalf, promoteTypes } from "../core/dtype.ts";
import { mapTensors } from "../core/structure.ts";
import { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { filled } from "../primitives/copy.ts";

// No op knows of float16 or bfloat16. It is given them as float32, which copies nothing, and its results are rounded.

/** In these categories the first argument that has floats decides the dtype, and not the weights, masks or sources. */
const FOLLOW_INPUT = ["norm", "attention", "recurrent", "index", "shape"];

/** Whether an argument, or a list or the options, holds a tensor of 2 bytes. Every op asks, so it allocates nothing. */
export function holdsHalf(values: readonly unknown[]): boolean {
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value !== "object" || value === null) continue;
    if (value instanceof Tensor) {
      if (isHalf(value.dtype)) return true;
    } else if (Array.isArray(value)) {
      for (let j = 0; j < value.length; j++) if (isHalfTensor(value[j])) return true;
    } else if (isPlainObject(value)) for (const key in value) if (isHalfTensor(value[key])) return true;
  }
  return false;
}

/** Must be called inside an op. */
export function callInFloat32(call: (...args: unknown[]) => unknown, args: unknown[], category: string): unknown {
  const dtype = resultDtype(args, category);
  // As in PyTorch, `x.eq(0.1)` compares with the 0.1 that `x` can hold.
  const given = category === "compare" ? args.map((arg) => roundScalar(arg, dtype, floatsIn(args)[0])) : args;
  const { wide, pairs } = widen(given);
  const result = call(...wide);
  // Batch norm assigns to its running statistics.
  for (const [original, { view }] of pairs) {
    if (view.storage !== original.view.storage)
      original.assign(castFloat([Tensor.of(view, "float32")], original.dtype));
  }
  return narrow(result, dtype);
}

/** The same for an op that waits for data. It holds its arguments by the time it returns its promise. */
export async function awaitInFloat32(
  name: string,
  call: (...args: unknown[]) => unknown,
  args: unknown[],
): Promise<unknown> {
  const dtype = resultDtype(args, "index");
  const { wide, pairs } = widen(args);
  const pending = call(...wide) as Promise<Tensor>;
  for (const [, each] of pairs) each.dispose();
  const result = await pending;
  if (result.dtype !== "float32") return result;
  try {
    return runOp(name, () => castFloat([result], dtype));
  } finally {
    result.dispose();
  }
}

function isHalfTensor(value: unknown): boolean {
  return value instanceof Tensor && isHalf(value.dtype);
}

function floatsIn(value: unknown): Tensor[] {
  const floats: Tensor[] = [];
  mapTensors(value, (tensor) => isFloat(tensor.dtype) && floats.push(tensor));
  return floats;
}

/** PyTorch's rule: tensors without dimensions count only where there are no others. */
function resultDtype(args: unknown[], category: string): DType {
  const first = FOLLOW_INPUT.includes(category) && args.map(floatsIn).find(({ length }) => length > 0);
  const floats = first || floatsIn(args);
  const sized = floats.filter(({ ndim }) => ndim > 0);
  return (sized.length > 0 ? sized : floats).map(({ dtype }) => dtype).reduce(promoteTypes);
}

function roundScalar(arg: unknown, dtype: DType, { device }: Tensor): unknown {
  if (typeof arg === "number") return filled([], arg, dtype, device);
  return arg instanceof Tensor && isFloat(arg.dtype) && arg.ndim === 0 ? castFloat([arg], dtype) : arg;
}

function widen(args: unknown[]): { wide: unknown[]; pairs: [original: Tensor, wide: Tensor][] } {
  const pairs: [Tensor, Tensor][] = [];
  const wide = mapTensors(args, (tensor) => {
    if (!isHalf(tensor.dtype)) return tensor;
    return pairs[pairs.push([tensor, castFloat([tensor], "float32")]) - 1][1];
  });
  return { wide, pairs };
}

function narrow(result: unknown, dtype: DType): unknown {
  if (dtype === "float32") return result;
  return mapTensors(result, (tensor) => (tensor.dtype === "float32" ? castFloat([tensor], dtype) : tensor));
}
