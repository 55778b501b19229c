import { t } from "@kindling/dispatch";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { input, intOrList, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { perDimension } from "../arguments.ts";
import { FIRST_SPATIAL, tiling } from "../windows/sliding.ts";
import { adaptiveMean } from "./average.ts";
import { type Filter, interpolationRows, type Resize } from "./interpolation-weights.ts";
import type { Sizes } from "./pool-geometry.ts";
import { resample } from "./resample.ts";
import { windowSpread, windowsOn } from "./window-sum.ts";

/** The modes that blend neighbours, each for one number of spatial dimensions. */
const BLENDS = {
  linear: { filter: "linear", rank: 1 },
  bilinear: { filter: "linear", rank: 2 },
  trilinear: { filter: "linear", rank: 3 },
  bicubic: { filter: "cubic", rank: 2 },
} as const;

/** Resizes the spatial dimensions of `[batch, channels, ...]` to `size`, or by `scaleFactor`. */
export const interpolate = op("interpolate", {
  args: [input],
  options: {
    size: t.nullable(intOrList).default(null),
    scaleFactor: t.nullable(t.union(t.number, t.list(t.number))).default(null),
    mode: t
      .literal("nearest", "nearest-exact", "linear", "bilinear", "trilinear", "bicubic", "area")
      .default("nearest"),
    alignCorners: t.boolean.default(false),
  },
  returns: tensorType,
  meta: { category: "pool" },
}).implement((x, { size, scaleFactor, mode, alignCorners }) => {
  assertFloat({ input: x });
  const resizes = resizesOf(x, size, scaleFactor);
  if (mode === "area" || mode === "nearest" || mode === "nearest-exact") {
    if (alignCorners) throw opError(`alignCorners has no meaning for mode "${mode}"`);
    const sizes = resizes.map(({ output }) => output);
    if (mode === "area") return adaptiveMean(x, sizes);
    if (!resizes.every(repeatsEvenly)) return filtered(x, mode, resizes, false);
    const tiles = resizes.map((resize) => tiling(resize.output, resize.input));
    return windowSpread([x], windowsOn(x, tiles));
  }
  const { filter, rank } = BLENDS[mode];
  if (resizes.length !== rank) {
    throw opError(`mode "${mode}" needs an input of ${FIRST_SPATIAL + rank} dimensions, not ${formatShape(x.shape)}`);
  }
  return filtered(x, filter, resizes, alignCorners);
});

function resizesOf({ shape }: Tensor, size: Sizes | null, scaleFactor: Sizes | null): Resize[] {
  const sizes = shape.slice(FIRST_SPATIAL);
  if (sizes.length === 0 || sizes.includes(0)) {
    throw opError(`the input must have shape [batch, channels, ...] with spatial sizes, not ${formatShape(shape)}`);
  }
  if (size !== null && scaleFactor === null) {
    const outputs = perDimension("size", size, sizes.length, 1);
    return outputs.map((output, i) => ({ input: sizes[i], output, step: sizes[i] / output }));
  }
  if (size !== null || scaleFactor === null) throw opError("give either size or scaleFactor");
  return perDimension("scaleFactor", scaleFactor, sizes.length, 0).map((factor, i) => {
    const output = Math.floor(sizes[i] * factor);
    if (output >= 1 && output < 2 ** 31) return { input: sizes[i], output, step: 1 / factor };
    throw opError(`scaleFactor ${factor} turns size ${sizes[i]} into ${output}`, RangeError);
  });
}

function repeatsEvenly({ input: size, output, step }: Resize): boolean {
  return output % size === 0 && step === size / output;
}

function filtered(x: Tensor, filter: Filter, resizes: readonly Resize[], alignCorners: boolean): Tensor {
  return resizes.reduceRight((source, resize, i) => {
    const rows = interpolationRows(filter, resize, alignCorners);
    return resample([source], { dim: FIRST_SPATIAL + i, inputSize: resize.input, rows });
  }, x);
}
