import { nodesBehind } from "../autograd/engine.ts";
import { grad, isFloatTensor, reachesOtherLeaves, sameValue, trackedHandle, zerosFor } from "../autograd/functional.ts";
import { enableGrad } from "../autograd/modes.ts";
import { context, within } from "../core/context.ts";
import { opError } from "../core/errors.ts";
import { assertAlike } from "../core/identity.ts";
import { mapTensors } from "../core/structure.ts";
import { Tensor } from "../core/tensor.ts";
import { buffered } from "../execution/buffered.ts";
import { runOp } from "../execution/run-op.ts";
import { tensor } from "../host/upload.ts";
import { eye } from "../ops/functions.ts";
import { check, checkOptions } from "../options/check.ts";
import * as is from "../options/is.ts";
import { viewOf } from "../primitives/copy.ts";
import { tensorsIn, vmap } from "./vmap.ts";

/**
 * `[fn(...primals), its derivative in the direction of tangents]`, at the cost of one more forward pass. The result may
 * hold tensors in arrays and plain objects. Both can be differentiated again; `noGrad` around the call saves that.
 *
 * @example
 * const [height, slope] = jvp((x: Tensor) => x.sin(), [x], [onesLike(x)]);
 */
export function jvp<Args extends Tensor[], R>(
  fn: (...primals: Args) => R,
  primals: Readonly<Args>,
  tangents: readonly Tensor[],
): [output: R, tangent: R] {
  check("jvp", "fn", fn, is.func);
  check("jvp", "primals", primals, is.listOf(FLOATS));
  check("jvp", "tangents", tangents, is.listOf(FLOATS, primals.length));
  return buffered("jvp", () => {
    runOp("jvp", () => {
      for (const [i, primal] of primals.entries()) assertAlike(primal, tangents[i], "tangent");
    });
    const inputs = primals.map(trackedHandle) as Args;
    const result = enableGrad(() => fn(...inputs));
    const outputs = tensorsIn(result);
    const createGraph = isTracked(outputs, inputs) || (context.gradEnabled && tangents.some((t) => t.requiresGrad));
    const found = pushforward(outputs, inputs, createGraph)(tangents);
    return [
      mapTensors(result, (output) => (createGraph ? sameValue([output]) : viewOf(output))),
      mapTensors(result, () => found.shift()),
    ];
  });
}

/** The options of `jacobian`. */
export interface JacobianOptions {
  /** `"reverse"` maps a pass over each element of the result, and `"forward"` of the input. By default, the fewer. */
  readonly mode?: "forward" | "reverse";
}

/**
 * Turns `fn` into the function that gives the derivative of each element of its result by each element of its first
 * argument, in the shape `[...result.shape, ...argument.shape]`. `jacobian(jacobian(fn))` is the Hessian.
 */
export function jacobian<Rest extends unknown[]>(
  fn: (input: Tensor, ...rest: Rest) => Tensor,
  options?: JacobianOptions,
): (input: Tensor, ...rest: Rest) => Tensor {
  check("jacobian", "fn", fn, is.func);
  const { mode } = checkOptions("jacobian", options, { mode: is.optional(is.oneOf("forward", "reverse")) });
  return (given: Tensor, ...rest: Rest): Tensor =>
    buffered("jacobian", () => {
      const input = trackedHandle(check("jacobian", "the first argument", given, FLOATS));
      const output = enableGrad(() => fn(input, ...rest));
      check("jacobian", "the function's result", output, FLOATS);
      const createGraph = isTracked([output], [input]);
      const shape = [...output.shape, ...input.shape];
      if (mode ? mode === "reverse" : output.numel() <= input.numel()) {
        return vmap((row: Tensor) => pullback([output], [input], [row], createGraph)[0])(basis(output)).reshape(shape);
      }
      const push = pushforward([output], [input], createGraph);
      return vmap((column: Tensor) => push([column])[0], { outDims: -1 })(basis(input)).reshape(shape);
    });
}

const FLOATS = is.that("a tensor of floats", isFloatTensor);

/** Whether a derivative may be differentiated in its turn. */
function isTracked(outputs: readonly Tensor[], inputs: readonly Tensor[]): boolean {
  return context.gradEnabled && outputs.some((output) => reachesOtherLeaves(output, inputs));
}

function basis({ shape, dtype, device }: Tensor): Tensor {
  const size = shape.reduce((a, b) => a * b, 1);
  return eye(size, { dtype, device }).reshape([size, ...shape]);
}

/** The gradients of `inputs`, with zeros where there are none. */
function pullback(
  outputs: readonly Tensor[],
  inputs: readonly Tensor[],
  seeds: readonly Tensor[],
  createGraph: boolean,
): Tensor[] {
  const roots = outputs.filter((output) => output.requiresGrad);
  const gradOutputs = seeds.filter((_, i) => outputs[i].requiresGrad);
  const leaves = inputs.filter((input) => input.requiresGrad);
  const options = { gradOutputs, createGraph, retainGraph: true, allowUnused: true };
  const found = roots.length > 0 && leaves.length > 0 ? grad(roots, leaves, options) : [];
  return inputs.map((input) => found[leaves.indexOf(input)] ?? zerosFor(input));
}

/**
 * The backward pass is linear in its seeds, so its own backward pass is the forward derivative. That needs no second
 * rule for any op, and honours `detach` and custom gradients. Nothing reads the first pass, so none of it is computed.
 */
function pushforward(
  outputs: readonly Tensor[],
  inputs: readonly Tensor[],
  createGraph: boolean,
): (tangents: readonly Tensor[]) => Tensor[] {
  const seeds = outputs.map(({ shape, dtype, device, requiresGrad }) => {
    // An upload, so that what follows from it is no constant.
    const seed = tensor(1, { dtype, device }).expand(shape);
    seed.requiresGrad = requiresGrad;
    return seed;
  });
  const pulled = within("checkResult", assertFollowsSeeds, () => pullback(outputs, inputs, seeds, true));
  return (tangents) => pullback(pulled, seeds, tangents, createGraph);
}

/** A gradient that autograd cannot trace to those that its rule was given would count as 0. */
function assertFollowsSeeds(result: unknown, [given]: readonly unknown[] = []): void {
  if (!(result instanceof Tensor) || !Array.isArray(given) || result.view.storage.isConstant) return;
  const sources = tensorsIn(given).flatMap(({ cell }) => cell.edge?.node ?? []);
  const newest = sources.reduce((most, { sequence }) => Math.max(most, sequence), -1);
  const behind = result.cell.edge ? nodesBehind([result.cell.edge.node], ({ sequence }) => sequence <= newest) : [];
  if (sources.length === 0 || result.numel() === 0 || behind.some((node) => sources.includes(node))) return;
  throw opError(
    "this gradient cannot be differentiated, which a forward derivative needs. Write it in differentiable ops, or " +
      'use grad() or jacobian(fn, { mode: "reverse" }).',
  );
}
