import { t } from "@kindling/dispatch";
import type { Tensor } from "../../../core/tensor.ts";
import { input, op, tensorType } from "../../op.ts";
import { asBatch, batchedLike, perDimension } from "../arguments.ts";
import { FIRST_SPATIAL } from "../windows/sliding.ts";
import { adaptiveMean, windowMean } from "./average.ts";
import { type PoolOptions, poolArgs, poolOptions, poolSlidings, type Sizes } from "./pool-geometry.ts";

const meta = { category: "pool" };
const fixed = {
  args: poolArgs,
  options: { ...poolOptions, countIncludePad: t.boolean.default(true) },
  returns: tensorType,
  meta,
} as const;
const outputSize = t.union(t.int, t.list(t.nullable(t.int))).arg("outputSize");
const adaptive = { args: [input, outputSize], returns: tensorType, meta } as const;

/** The mean of each window of `[batch?, channels, length]`. */
export const avgPool1d = op("avgPool1d", fixed).implement((x, kernel, options) => avgPool(1, x, kernel, options));

/** The mean of each window of `[batch?, channels, height, width]`. */
export const avgPool2d = op("avgPool2d", fixed).implement((x, kernel, options) => avgPool(2, x, kernel, options));

/** The mean of each window of `[batch?, channels, depth, height, width]`. */
export const avgPool3d = /* @__PURE__ */ op("avgPool3d", fixed).implement((x, kernel, options) =>
  avgPool(3, x, kernel, options),
);

/** Averages `[batch?, channels, length]` to the given length. */
export const adaptiveAvgPool1d = op("adaptiveAvgPool1d", adaptive).implement((x, size) => adaptivePool(1, x, size));

/** Averages `[batch?, channels, height, width]` to the given height and width; `null` keeps a size. */
export const adaptiveAvgPool2d = op("adaptiveAvgPool2d", adaptive).implement((x, size) => adaptivePool(2, x, size));

/** Averages `[batch?, channels, depth, height, width]` to the given three sizes; `null` keeps one. */
export const adaptiveAvgPool3d = /* @__PURE__ */ op("adaptiveAvgPool3d", adaptive).implement((x, size) =>
  adaptivePool(3, x, size),
);

function avgPool(rank: number, x: Tensor, kernel: Sizes, options: PoolOptions & { countIncludePad: boolean }): Tensor {
  const batch = asBatch(x, rank);
  return batchedLike(x, windowMean(batch, poolSlidings(batch, kernel, options), options.countIncludePad));
}

function adaptivePool(rank: number, x: Tensor, size: number | readonly (number | null)[]): Tensor {
  const batch = asBatch(x, rank);
  const given = typeof size === "number" ? size : size.map((item, i) => item ?? batch.shape[FIRST_SPATIAL + i]);
  return batchedLike(x, adaptiveMean(batch, perDimension("outputSize", given, rank, 1)));
}
