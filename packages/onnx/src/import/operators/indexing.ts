import { arange, onesLike, type Tensor, where } from "@kindling/tensor";
import { isFloat, resolveDim, sizeOf } from "@kindling/tensor/internal";
import { Known } from "../known.ts";
import type { Node } from "../node.ts";
import { along, type Operators, operator, range, withoutOverflow } from "./operator.ts";

type Scatter = (x: Tensor, dim: number, index: Tensor, updates: Tensor) => Tensor;

/** An index that is negative counts from the end. */
function wrapped(index: Tensor, size: number): Tensor {
  return where(index.lt(0), index.add(size), index);
}

/** The coordinates in the last dimension of `indices`, each as a tensor. */
function coordinates(indices: Tensor): Tensor[] {
  return indices.unbind(-1);
}

/** Sorts the updates by their targets, and combines each run of them by doubling. Its last one is then the result. */
function combining(combine: (a: Tensor, b: Tensor) => Tensor): Scatter {
  return (x, dim, index, updates) => {
    const [targets, order] = index.sort(dim);
    const count = index.size(dim);
    const places = arange(count, { device: x.device });
    let runs = updates.gather(dim, order);
    for (let distance = 1; distance < count; distance *= 2) {
      const earlier = places.sub(distance).clamp(0, null);
      const isInRun = targets
        .eq(targets.indexSelect(dim, earlier))
        .logicalAnd(places.ge(distance).reshape(along(dim, x.ndim)));
      runs = where(isInRun, combine(runs, runs.indexSelect(dim, earlier)), runs);
    }
    const results = combine(x.gather(dim, targets), runs);
    // The others are overwritten, yet `scatter` would give each of them the whole gradient.
    const isLast = targets.ne(targets.roll(-1, dim)).logicalOr(places.eq(count - 1).reshape(along(dim, x.ndim)));
    return x.scatter(dim, targets, where(isLast, results, results.detach()));
  };
}

const multiply = combining((a, b) => a.mul(b));

const SCATTERS = {
  none: (x, dim, index, updates) => x.scatter(dim, index, updates),
  add: (x, dim, index, updates) => x.scatterAdd(dim, index, updates),
  mul: (x, dim, index, updates) => withoutOverflow((a: Tensor, b: Tensor) => multiply(a, dim, index, b))(x, updates),
  max: combining((a, b) => a.maximum(b)),
  min: combining((a, b) => a.minimum(b)),
  mean: (x, dim, index, updates) => {
    const counts = onesLike(x).scatterAdd(dim, index, onesLike(updates));
    return x.scatterAdd(dim, index, updates).div(counts, { roundingMode: isFloat(x.dtype) ? null : "floor" });
  },
} satisfies Record<string, Scatter>;

function scatterOf(node: Node): Scatter {
  return SCATTERS[node.choice("reduction", "none", "add", "mul", "max", "min", "mean")];
}

export const INDEXING: Operators = {
  Gather: operator(["value", "value"], (node) => {
    const axis = node.int("axis", 0);
    return (x, indices) => {
      const dim = resolveDim(axis, x.ndim);
      if (x instanceof Known && indices instanceof Known) return x.take(dim, indices);
      if (indices instanceof Known && indices.ndim === 0) return node.tensor(x).select(dim, indices.data[0]);
      return node.tensor(x).at(...range(0, dim).map(() => ":" as const), node.tensor(indices));
    };
  }),
  GatherElements: operator(["tensor", "tensor"], (node) => {
    const axis = node.int("axis", 0);
    return (x, indices) => x.gather(axis, wrapped(indices, x.size(axis)));
  }),
  GatherND: operator(["tensor", "tensor"], (node) => {
    const batchDims = node.int("batch_dims", 0);
    if (batchDims > 32) throw new Error(`with batch_dims = ${batchDims}`);
    return (x, indices) => {
      const batchOf = (dim: number): Tensor =>
        arange(x.size(dim), { device: x.device }).reshape(along(dim, indices.ndim - 1));
      return x.at(...range(0, batchDims).map(batchOf), ...coordinates(indices));
    };
  }),
  ScatterElements: operator(["tensor", "tensor", "tensor"], (node) => {
    const [axis, scatter] = [node.int("axis", 0), scatterOf(node)];
    return (x, indices, updates) => scatter(x, resolveDim(axis, x.ndim), wrapped(indices, x.size(axis)), updates);
  }),
  ScatterND: operator(["tensor", "tensor", "tensor"], (node) => {
    const scatter = scatterOf(node);
    return (x, indices, updates) => {
      const [outer, inner] = [x.shape.slice(0, indices.size(-1)), x.shape.slice(indices.size(-1))];
      const shape = [sizeOf(indices.shape.slice(0, -1)), sizeOf(inner)];
      const rows = arange(sizeOf(outer), { device: x.device })
        .reshape(outer)
        .at(...coordinates(indices));
      const matrix = x.reshape([sizeOf(outer), sizeOf(inner)]);
      return scatter(matrix, 0, rows.reshape([-1, 1]).expand(shape), updates.reshape(shape)).reshape(x.shape);
    };
  }),
  OneHot: operator(["tensor", "numbers", "tensor"], (node) => {
    const axis = node.int("axis", -1);
    return (indices, [given], values) => {
      const [depth, dim] = [Math.trunc(given), resolveDim(axis, indices.ndim + 1)];
      const classes = arange(depth, { device: values.device }).reshape(along(dim, indices.ndim + 1));
      return where(wrapped(indices.to("int32"), depth).unsqueeze(dim).eq(classes), values.at(1), values.at(0));
    };
  }),
  TopK: operator(
    ["tensor", "numbers"],
    (node) => {
      const [axis, largest] = [node.int("axis", -1), node.flag("largest", true)];
      // Without it, any order will do.
      node.flag("sorted");
      return (x, [k]) => x.topk(k, axis, { largest });
    },
    2,
  ),
};
