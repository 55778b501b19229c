import { Tensor } from "@kindling/tensor";

/** The sum of `values * weights` over nested lists, leaving out the entries whose weight is null. */
export function weightedSum(values: unknown, weights: unknown): Tensor {
  const terms = selected(weights, weights).map((weight, i) => selected(values, weights)[i].mul(weight).sum());
  return terms.reduce((total, term) => total.add(term));
}

/** The tensors in `values` at the places where `mask`, which has the same nesting, is not null, in one list. */
export function selected(values: unknown, mask: unknown): Tensor[] {
  const tensors: Tensor[] = [];
  mapSelected(values, mask, (tensor) => tensors.push(tensor));
  return tensors;
}

/** Has the nesting and the nulls of `mask`, and elsewhere `fn` of the tensor at that place in `values`. */
export function mapSelected(values: unknown, mask: unknown, fn: (tensor: Tensor) => unknown): unknown {
  if (mask === null || mask === undefined) return null;
  if (Array.isArray(mask)) {
    if (!Array.isArray(values)) throw new Error("expected a list of tensors");
    return mask.map((entry, i) => mapSelected(values[i], entry, fn));
  }
  if (!(values instanceof Tensor))
    throw new Error(`expected a tensor, got ${Array.isArray(values) ? "a list" : values}`);
  return fn(values);
}

/** The `grad` of each tensor in `leaves` for which `expected` has one. */
export function gradsOf(leaves: unknown, expected: unknown): unknown {
  return mapSelected(leaves, expected, (leaf) => leaf.grad);
}
