import {
  compile,
  eye as identity,
  noGrad,
  rand,
  randn,
  scope,
  type Tensor,
  tensor,
  vectorNorm,
} from "@kindling/tensor";
import { check, checkOptions, is } from "@kindling/tensor/internal";
import { assertRank, fill } from "./fill.ts";

/** Makes a linear layer's weight pass its inputs through. */
export function eye(target: Tensor): Tensor {
  assertRank("init.eye", target, 2, 2);
  const { shape, dtype, device } = target;
  return fill(target, () => identity(shape[0], { m: shape[1], device }).to(dtype));
}

/** Makes a convolution's weight pass its input channels through. */
export function dirac(target: Tensor, options?: { readonly groups?: number }): Tensor {
  assertRank("init.dirac", target, 3, 5);
  const { groups } = checkOptions("init.dirac", options, { groups: is.whole(1).default(1) });
  const { shape, dtype, device } = target;
  const [outputs, inputs, ...kernel] = shape;
  if (outputs % groups !== 0) throw new RangeError(`init.dirac: ${outputs} outputs do not make ${groups} groups`);
  const values = new Float32Array(target.numel());
  for (let output = 0; output < outputs; output++) {
    const input = output % (outputs / groups);
    if (input < inputs) values[kernel.reduce((at, size) => at * size + (size >> 1), output * inputs + input)] = 1;
  }
  return fill(target, () => tensor(values, { shape, dtype, device }));
}

/** Sets the share `sparsity` of each column to zero, and draws the rest from a normal distribution (`std` 0.01). */
export function sparse(target: Tensor, sparsity: number, options?: { readonly std?: number }): Tensor {
  assertRank("init.sparse", target, 2, 2);
  check("init.sparse", "sparsity", sparsity, is.fraction);
  const { std } = checkOptions("init.sparse", options, { std: is.nonNegative.default(0.01) });
  const { shape, device } = target;
  return fill(target, () => {
    const shuffledRows = rand(shape, { device }).argsort({ dim: 0 });
    const dropped = shuffledRows.lt(Math.ceil(sparsity * shape[0]));
    return randn(shape, { device }).mul(std).maskedFill(dropped, 0);
  });
}

/** Draws a matrix with orthonormal rows or columns, whichever are fewer. Dimensions after the first count as one. */
export function orthogonal(target: Tensor, options?: { readonly gain?: number }): Tensor {
  assertRank("init.orthogonal", target, 2);
  const { gain } = checkOptions("init.orthogonal", options, { gain: is.finite.default(1) });
  if (target.numel() === 0) return target;
  const rows = target.shape[0];
  const columns = target.numel() / rows;
  return scope(() => {
    const basis = noGrad(() => orthonormalRows(Math.min(rows, columns), Math.max(rows, columns), target));
    return fill(target, () => (rows <= columns ? basis : basis.transpose(0, 1)).reshape(target.shape).mul(gain));
  });
}

/**
 * Stewart's method: the reflections that QR would find in a Gaussian matrix are independent, so they can be drawn
 * directly. That needs no read from the device.
 */
function orthonormalRows(count: number, length: number, { device }: Tensor): Tensor {
  const axes = identity(count, { m: length, device });
  const drawn = randn([count, length], { device }).triu();
  const signs = drawn.diagonal().ge(0).to("float32").mul(2).sub(1).unsqueeze(1);
  const lengths = (vectors: Tensor): Tensor => vectorNorm(vectors, { dim: 1, keepdim: true });
  const normals = drawn.add(axes.mul(signs).mul(lengths(drawn).clamp({ min: 1e-12 })));
  const units = normals.div(lengths(normals));
  const basis = axes.mul(signs).neg();
  const reflect = compile((row: number) => {
    const unit = units.select(0, row);
    basis.assign(basis.sub(basis.mul(unit).sum({ dim: 1, keepdim: true }).mul(unit), { alpha: 2 }));
  });
  for (let row = count - 1; row >= 0; row--) reflect(row);
  return basis;
}
