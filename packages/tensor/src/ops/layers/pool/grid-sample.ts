import { t } from "@kindling/dispatch";
import { sizeOf } from "@kindling/graph";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { arange } from "../../create/range.ts";
import { where } from "../../elementwise/functions.ts";
import { taken } from "../../indexing/take.ts";
import { input, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { SHARPNESS } from "./interpolation-weights.ts";

interface Options {
  readonly mode: "bilinear" | "nearest" | "bicubic";
  readonly paddingMode: "zeros" | "border" | "reflection";
  readonly alignCorners: boolean;
}

/** The pixels that each point reads, as `[batch, 1, taps, points]`. */
interface Taps {
  readonly index: Tensor;
  readonly weight: Tensor;
  readonly isOutside: Tensor;
}

/**
 * Reads `[batch, channels, height, width]` at the points of a grid `[batch, rows, columns, 2]`, each an x and a y from -1
 * to 1. A volume takes a grid with one more dimension, of x, y and z.
 */
export const gridSample = op("gridSample", {
  args: [input, tensorType.arg("grid")],
  options: {
    mode: t.literal("bilinear", "nearest", "bicubic").default("bilinear"),
    paddingMode: t.literal("zeros", "border", "reflection").default("zeros"),
    alignCorners: t.boolean.default(false),
  },
  returns: tensorType,
  meta: { category: "pool" },
}).implement((x, grid, options): Tensor => {
  assertFloat({ input: x, grid });
  assertShapes(x, grid, options);
  const [batch, channels, ...sizes] = x.shape;
  const places = grid.shape.slice(1, -1);
  const coordinates = grid
    .reshape([batch, 1, 1, sizeOf(places), sizes.length])
    .unbind(-1)
    .toReversed();
  const { index, weight, isOutside } = sizes
    .map((size, dim) => tapsAlong(coordinates[dim], size, options))
    .reduce((outer, inner, dim) => combined(outer, inner, sizes[dim]));
  // One read for all taps, so that the gradient is one scatter.
  const values = taken([x.flatten(2), index.flatten(2)], 2).reshape(index.shape.with(1, channels));
  const inside = options.paddingMode === "zeros" ? values.maskedFill(isOutside, 0) : values;
  return inside
    .mul(weight)
    .sum(2)
    .reshape([batch, channels, ...places]);
});

function assertShapes({ shape }: Tensor, grid: Tensor, { mode }: Options): void {
  const rank = shape.length - 2;
  if (rank < 2 || rank > 3 || shape.includes(0, 2)) {
    throw opError(
      `the input must have shape [batch, channels, depth?, height, width] with pixels, not ${formatShape(shape)}`,
    );
  }
  if (mode === "bicubic" && rank === 3) throw opError('mode "bicubic" is for images. Use "bilinear" for a volume.');
  if (grid.ndim === shape.length && grid.size(0) === shape[0] && grid.size(-1) === rank) return;
  const expected = `[${shape[0]}, ${rank === 3 ? "layers, " : ""}rows, columns, ${rank}]`;
  throw opError(
    `the grid has shape ${formatShape(grid.shape)}, but an input of ${formatShape(shape)} needs ${expected}`,
  );
}

function tapsAlong(coordinate: Tensor, size: number, options: Options): Taps {
  const { mode, alignCorners } = options;
  const pixels = alignCorners
    ? coordinate.add(1).mul((size - 1) / 2)
    : coordinate
        .add(1)
        .mul(size / 2)
        .sub(0.5);
  // As in PyTorch, the cubic filter pads each tap, and the others the point.
  const { position, weight } = filtered(mode === "bicubic" ? pixels : padded(pixels, size, options), mode);
  const tap = mode === "bicubic" ? padded(position, size, options) : position;
  const isOutside = tap.lt(0).logicalOr(tap.gt(size - 1));
  return { index: tap.to("int32").clamp(0, size - 1), weight: weight.maskedFill(isOutside, 0), isOutside };
}

/** The whole positions around each point, and their weights. */
function filtered(point: Tensor, mode: Options["mode"]): { position: Tensor; weight: Tensor } {
  if (mode === "nearest") {
    const position = point.round();
    // It is 1, with a gradient of 0 for the grid.
    return { position, weight: position.sub(position.detach()).add(1) };
  }
  const radius = mode === "bilinear" ? 1 : 2;
  const offset = arange(radius + 1, { start: 1 - radius, device: point.device }).unsqueeze(1);
  const below = point.detach().floor();
  // Not abs(), which has no slope at a point that lies on a pixel.
  const distance = point
    .sub(below)
    .sub(offset)
    .mul(where(offset.gt(0), -1, 1));
  return { position: below.add(offset), weight: radius === 1 ? distance.neg().add(1) : cubic(distance) };
}

function cubic(distance: Tensor): Tensor {
  const near = distance
    .mul(SHARPNESS + 2)
    .sub(SHARPNESS + 3)
    .mul(distance.square())
    .add(1);
  return where(distance.le(1), near, distance.sub(1).mul(distance.sub(2).square()).mul(SHARPNESS));
}

/** Moves a position into the image, unless the padding is zeros. */
function padded(position: Tensor, size: number, { paddingMode, alignCorners }: Options): Tensor {
  if (paddingMode === "zeros") return position;
  const [edge, span] = alignCorners ? [0, size - 1] : [-0.5, size];
  const moved = paddingMode === "border" || span === 0 ? position : reflected(position.sub(edge), span).add(edge);
  // A point on the border has no gradient.
  return moved.maskedFill(moved.le(0), 0).maskedFill(moved.ge(size - 1), size - 1);
}

function reflected(position: Tensor, span: number): Tensor {
  const phase = position.abs().fmod(2 * span);
  return phase.minimum(phase.neg().add(2 * span));
}

/** Every tap of `outer` with every tap along the next dimension, which has `size` pixels. */
function combined(outer: Taps, inner: Taps, size: number): Taps {
  const pair = (key: keyof Taps, join: (a: Tensor, b: Tensor) => Tensor): Tensor =>
    join(outer[key].unsqueeze(3), inner[key].unsqueeze(2)).flatten(2, 3);
  return {
    index: pair("index", (a, b) => a.mul(size).add(b)),
    weight: pair("weight", (a, b) => a.mul(b)),
    isOutside: pair("isOutside", (a, b) => a.logicalOr(b)),
  };
}
