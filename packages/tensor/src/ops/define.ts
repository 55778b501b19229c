import { t as valueTypes } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import type { Tensor } from "../core/tensor.ts";
import { operandType } from "./elementwise/declare.ts";
import { type Gradient, pointwise } from "./elementwise/pointwise.ts";
import { declaredOps, dtypeType, op, tensorType, usersOps } from "./op.ts";

/**
 * Declares an op of your own. End it with `.implement(fn)`, a composite of other ops that runs as one plan on every
 * device, or with `.abstract()`. Then `.register(device, fn)` gives one device its own way, such as `runKernel`.
 */
export const defineOp: typeof op = (name, signature) => {
  if (!declaredOps().some((each) => each.name === name)) usersOps.add(name);
  return op(name, signature);
};

/** The types of an op's arguments, options and result: those of `@kindling/dispatch`, and `tensor` and `dtype`. */
export const t: typeof valueTypes & { readonly tensor: typeof tensorType; readonly dtype: typeof dtypeType } = {
  ...valueTypes,
  tensor: tensorType,
  dtype: dtypeType,
};

export interface PointwiseDefinition<Names extends readonly string[]> {
  /** The name of each argument. Callers pass a tensor or a number for each, and they broadcast. */
  readonly args: Names;
  /** One element of the result. */
  readonly value: (...args: { -readonly [At in keyof Names]: Expr }) => Expr;
  /** `"float"`, the default, computes in float32. `"numeric"` keeps integers, as `sub` does. */
  readonly promotion?: "float" | "numeric";
  /** What the gradients get after `grad`. By default it is the inputs. */
  readonly saves?: "inputs" | "output" | "nothing";
  /** For each argument, its gradient in tensor ops. Broadcasting is undone afterwards. */
  readonly gradients?: readonly Gradient[];
}

/**
 * Declares an op by its value at one element. It fuses with its neighbours on every device.
 *
 * ```ts
 * const softsign = definePointwise("softsign", {
 *   args: ["input"],
 *   value: (x) => x.div(x.abs().add(1)),
 *   gradients: [(grad, x) => grad.div(x.abs().add(1).square())],
 * });
 * ```
 */
export function definePointwise<const Names extends readonly string[]>(
  name: string,
  definition: PointwiseDefinition<Names>,
): (...args: { -readonly [At in keyof Names]: Tensor | number }) => Tensor;
export function definePointwise(
  name: string,
  { args, ...rule }: PointwiseDefinition<readonly string[]>,
): (...args: (Tensor | number)[]) => Tensor {
  const apply = pointwise(rule);
  return defineOp(name, {
    args: args.map((arg) => operandType.arg(arg)),
    returns: tensorType,
    meta: { category: "custom" },
  })
    .typed<(...args: (Tensor | number)[]) => Tensor>()
    .implement((...given) => apply(...given.slice(0, args.length)));
}
