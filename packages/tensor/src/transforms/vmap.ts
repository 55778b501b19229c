import { assertSynchronous } from "../core/context.ts";
import { formatShape, opError } from "../core/errors.ts";
import { resolveDim } from "../core/shape.ts";
import { mapTensors } from "../core/structure.ts";
import type { Tensor } from "../core/tensor.ts";
import { buffered } from "../execution/buffered.ts";
import { runOp } from "../execution/run-op.ts";
import { check, checkOptions } from "../options/check.ts";
import * as is from "../options/is.ts";
import { Batch } from "./batch.ts";
import { Mapping } from "./mapping.ts";

/** The options of `vmap`. */
export interface VmapOptions {
  /** The dimension of the samples: in every argument, or in each. `null` is for one that all samples share. */
  readonly inDims?: number | readonly (number | null)[];
  /** The dimension of the samples in the results. */
  readonly outDims?: number;
  /** Whether random ops draw for each sample, as in a loop, or once for all. */
  readonly randomness?: "different" | "same";
}

const OPTIONS = {
  inDims: is.either(is.integer, is.listOf(is.nullable(is.integer))).default(0),
  outDims: is.integer.default(0),
  randomness: is.oneOf("different", "same").default("different"),
};

/**
 * Turns a function of one sample into a function of a batch, as fast as one written for batches. Arguments and results
 * may hold tensors in arrays and plain objects. `fn` runs once, as if compiled, and cannot read a sample's values or
 * put them into state.
 *
 * @example
 * const gradients = vmap((x: Tensor, y: Tensor) => grad(crossEntropy(model.forward(x), y), parameters))(xs, ys);
 */
export function vmap<Args extends unknown[], R>(fn: (...args: Args) => R, options?: VmapOptions): (...args: Args) => R {
  check("vmap", "fn", fn, is.func);
  const { inDims, outDims, randomness } = checkOptions("vmap", options, OPTIONS);
  return (...args: Args): R =>
    buffered("vmap", () => {
      const dims = typeof inDims === "number" ? args.map(() => inDims) : inDims;
      const inputs = runOp("vmap", () => samplesFirst(args, dims));
      const batch = new Batch(inputs[0].size(0), randomness === "same");
      let result: R | undefined;
      const outputs = new Mapping(batch).apply(inputs, (samples) => {
        const own = args.map((arg, i) => (dims[i] === null ? arg : mapTensors(arg, () => samples.shift())));
        result = assertSynchronous("vmap", fn(...(own as Args)));
        return tensorsIn(result);
      });
      return mapTensors(result as R, () => {
        const output = outputs.shift() as Tensor;
        return outDims === 0 ? output : runOp("vmap", () => output.movedim(0, outDims));
      });
    });
}

export function tensorsIn(value: unknown): Tensor[] {
  const tensors: Tensor[] = [];
  mapTensors(value, (tensor) => tensors.push(tensor));
  return tensors;
}

function samplesFirst(args: readonly unknown[], dims: readonly (number | null)[]): Tensor[] {
  if (dims.length !== args.length) throw opError(`there are ${args.length} arguments, but ${dims.length} inDims`);
  const inputs = dims.flatMap((dim, i) =>
    dim === null
      ? []
      : tensorsIn(args[i]).map((tensor) => {
          if (tensor.ndim === 0) throw opError(`argument ${i} has no dimension to map over. Give it null in inDims.`);
          return resolveDim(dim, tensor.ndim) === 0 ? tensor : tensor.movedim(dim, 0);
        }),
  );
  if (inputs.length === 0) throw opError("no argument holds a tensor to map over", TypeError);
  const sizes = inputs.map((input) => input.size(0));
  if (sizes.every((size) => size === sizes[0])) return inputs;
  throw opError(`the tensors have ${formatShape(sizes)} samples. For one that all share, give null in inDims.`);
}
