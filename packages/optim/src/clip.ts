import { compile, type DType, noGrad, type Tensor, zeros } from "@kindling/tensor";
import { check, checkOptions, formula, is } from "@kindling/tensor/internal";
import { tensorsOf } from "./core/groups.ts";

const LIMIT = is.either(is.nonNegative, is.oneOf(Infinity));
const NORM_RULES = { normType: is.either(is.positive, is.oneOf(Infinity)).default(2) };

const clipFactor = formula("optim.clipFactor", (norm, maxNorm) => maxNorm.div(norm.add(1e-6)).min(1));

/**
 * Scales the gradients down, if their joint norm is above `maxNorm`, and returns that norm from before. It reads
 * nothing back. `normType` is 2 by default, and may be `Infinity`.
 */
export function clipGradNorm(
  parameters: Iterable<Tensor> | Tensor,
  maxNorm: number,
  options: { readonly normType?: number } = {},
): Tensor {
  check("clipGradNorm", "maxNorm", maxNorm, LIMIT);
  const { normType } = checkOptions("clipGradNorm", options, NORM_RULES);
  return clipToNorm(distinct("clipGradNorm", parameters), maxNorm, normType);
}

/** Clamps every element of the gradients to within `clipValue` of zero. */
export function clipGradValue(parameters: Iterable<Tensor> | Tensor, clipValue: number): void {
  check("clipGradValue", "clipValue", clipValue, LIMIT);
  clipToValue(distinct("clipGradValue", parameters), clipValue);
}

const clipToNorm = compile(
  (parameters: Tensor[], maxNorm: number, normType: number): Tensor =>
    noGrad(() => {
      const grads = gradientsOf(parameters);
      if (grads.length === 0) return zeros([], { device: parameters[0]?.device });
      const norm = jointNorm(grads, normType);
      const factor = clipFactor(norm, maxNorm);
      mapGradients(parameters, (grad) => grad.mul(factor));
      return norm;
    }),
);

const clipToValue = compile((parameters: Tensor[], limit: number): void =>
  noGrad(() => mapGradients(parameters, (grad) => grad.clamp({ min: -limit, max: limit }))),
);

function jointNorm(grads: Tensor[], p: number): Tensor {
  if (p === Infinity) return grads.map((grad) => grad.abs().amax()).reduce((a, b) => a.maximum(b));
  const powers = grads.map((grad) => (p === 2 ? grad.square() : grad.abs().pow(p)).sum());
  const total = powers.reduce((a, b) => a.add(b));
  return p === 2 ? total.sqrt() : total.pow(1 / p);
}

/** The gradients that exist and have elements, as float32. */
export function gradientsOf(parameters: readonly Tensor[]): Tensor[] {
  const grads = parameters.flatMap((parameter) => (parameter.numel() > 0 && parameter.grad) || []);
  return grads.map((grad) => inDtype(grad, "float32"));
}

export function mapGradients(parameters: readonly Tensor[], change: (grad: Tensor) => Tensor): void {
  for (const parameter of parameters) {
    const { grad } = parameter;
    if (grad) parameter.grad = inDtype(change(grad), grad.dtype);
  }
}

function inDtype(tensor: Tensor, dtype: DType): Tensor {
  return tensor.dtype === dtype ? tensor : tensor.to(dtype);
}

function distinct(where: string, parameters: Iterable<Tensor> | Tensor): Tensor[] {
  return [...new Set(tensorsOf(where, parameters))];
}
