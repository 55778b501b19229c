import { type Expr, type Shape, sizeOf } from "@kindling/graph";
import { withPrecision } from "../../core/context.ts";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { Formula, linearIndex, map, structural } from "../../primitives/map.ts";
import { reduce } from "../../primitives/reduce.ts";
import { assertFloat } from "../promotion.ts";
import { inShape } from "../shape/rearrange.ts";

// Below the ops, a *stack* is a tensor of shape [count, rows, columns].

export const LINALG_OP = { category: "linalg" };

/** Runs `fn` on `a` as a stack, and gives each result the batch dimensions back. Products are never in 2 bytes. */
export function overStack<R extends readonly Tensor[]>(a: Tensor, fn: (stack: Tensor) => readonly [...R]): R {
  const batch = a.shape.slice(0, -2);
  const results = withPrecision("float32", () => fn(asStack(a)));
  return results.map((result) => inShape(result, [...batch, ...result.shape.slice(1)])) as unknown as R;
}

export function asStack(a: Tensor): Tensor {
  return inShape(a, [sizeOf(a.shape.slice(0, -2)), ...a.shape.slice(-2)]);
}

export function assertMatrices(a: Tensor): void {
  assertFloat({ input: a });
  if (a.ndim < 2) throw opError(`the input must be a matrix or a batch of them, but has shape ${formatShape(a.shape)}`);
}

export function assertSquare(a: Tensor): void {
  assertMatrices(a);
  if (a.size(-1) !== a.size(-2)) throw opError(`the matrices must be square, but the input is ${formatShape(a.shape)}`);
}

/** For the kernels that give a matrix to one workgroup, which must not run for so long that the system resets the GPU. */
export function assertFitsWorkgroup({ device }: Tensor, size: Shape, most: number): void {
  if (device === "cpu" || sizeOf(size) <= most) return;
  throw opError(
    `this needs a matrix of ${size.join(" by ")}, but on ${device} one can have ${most} elements. ` +
      'Move the input with `await t.to("cpu")`.',
    RangeError,
  );
}

export function transposed(a: Tensor): Tensor {
  return a.transpose(-1, -2);
}

/** Gives the function that fails the step, saying that a matrix `isWhat`, unless all its values in a tensor are `ok`. */
export function requirement(ok: (value: Expr) => Expr, isWhat: string): (values: Tensor) => void {
  const message = (index: number, count: number): string =>
    `${count > 1 ? `matrix ${index} of the batch` : "the matrix"} ${isWhat}`;
  const guard = new Formula((value: Expr, index: Expr, count: Expr): Expr => index.guard(ok(value), message, count));
  return (values: Tensor): void => {
    const counts = values.shape.map((size, dim) => (dim === 0 ? size : 1));
    map(guard, [values, linearIndex(counts), structural(counts[0])]);
  };
}

const magnitude = new Formula((x: Expr): Expr => x.abs());
const EXPONENT_OF_ONE = 127;
const inversePowerOfTwo = new Formula((largest: Expr): Expr => {
  const exponent = largest
    .bitcast()
    .ushr(23)
    .and(255)
    .max(1)
    .min(2 * EXPONENT_OF_ONE - 1);
  return exponent
    .neg()
    .add(2 * EXPONENT_OF_ONE)
    .shl(23)
    .bitcast();
});

export function largestOver(a: Tensor, dims: readonly number[]): Tensor {
  return reduce("max", map(magnitude, [a]), dims);
}

const requireBounded = requirement((largest) => largest.lt(Infinity), "holds NaN or an infinity");

export function requireFinite(a: Tensor): void {
  if (a.numel() > 0) requireBounded(largestOver(a, [1, 2]));
}

/** What brings the largest element along `dims` to between 1 and 2. It is a power of two, and so rounds nothing. */
export function scaleOver(a: Tensor, dims: readonly number[]): Tensor {
  return map(inversePowerOfTwo, [largestOver(a, dims)]);
}
