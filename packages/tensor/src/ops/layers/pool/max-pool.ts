import { t } from "@kindling/dispatch";
import type { Tensor } from "../../../core/tensor.ts";
import { intOrList, op, tensorType } from "../../op.ts";
import { asBatch, batchedLike } from "../arguments.ts";
import { type PoolOptions, poolArgs, poolOptions, poolSlidings, type Sizes } from "./pool-geometry.ts";
import { windowMax } from "./window-max.ts";

type Pooled = Tensor | [values: Tensor, indices: Tensor];
type Options<Indices extends boolean> = PoolOptions & { readonly returnIndices?: Indices };

type MaxPool = {
  (input: Tensor, kernelSize: Sizes, options?: Options<false>): Tensor;
  (input: Tensor, kernelSize: Sizes, options: Options<true>): [values: Tensor, indices: Tensor];
  (input: Tensor, kernelSize: Sizes, options?: Options<boolean>): Pooled;
};

const declaration = {
  args: poolArgs,
  options: { ...poolOptions, dilation: intOrList.default(1), returnIndices: t.boolean.default(false) },
  returns: t.union(tensorType, t.tuple(tensorType, tensorType)),
  meta: { category: "pool" },
} as const;

/** The largest value in each window of `[batch?, channels, length]`, and with `returnIndices` its position. */
export const maxPool1d = op("maxPool1d", declaration)
  .typed<MaxPool>()
  .implement((x, kernelSize, options) => maxPool(1, x, kernelSize, options));

/** The largest value in each window of `[batch?, channels, height, width]`. An index is `row * width + column`. */
export const maxPool2d = op("maxPool2d", declaration)
  .typed<MaxPool>()
  .implement((x, kernelSize, options) => maxPool(2, x, kernelSize, options));

/** The largest value in each window of `[batch?, channels, depth, height, width]`. An index is row-major in those three. */
export const maxPool3d = /* @__PURE__ */ op("maxPool3d", declaration)
  .typed<MaxPool>()
  .implement((x, kernelSize, options) => maxPool(3, x, kernelSize, options));

function maxPool(rank: number, x: Tensor, kernelSize: Sizes, options: Options<boolean>): Pooled {
  const batch = asBatch(x, rank);
  const [values, indices] = windowMax([batch], poolSlidings(batch, kernelSize, options));
  return options.returnIndices ? [batchedLike(x, values), batchedLike(x, indices)] : batchedLike(x, values);
}
