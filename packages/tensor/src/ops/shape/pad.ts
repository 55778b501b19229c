import { t } from "@kindling/dispatch";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { orderOf } from "../../primitives/copy.ts";
import { input, intList, op, tensorType } from "../op.ts";
import { constantLike, SHAPE_OP } from "./arguments.ts";
import { boxRegion, consecutiveRegions, spanRegion } from "./layouts.ts";
import { joined, partOf } from "./parts.ts";
import { expanded, flipped } from "./rearrange.ts";

/** How much one dimension grows at each end. */
type Widths = readonly [before: number, after: number];
type EdgeMode = "reflect" | "replicate" | "circular";

/**
 * Grows the last dimensions. `pad` holds the widths before and after the last dimension, then those of the one
 * before it, and so on: `[left, right, top, bottom]` for images. A negative width crops.
 */
export const pad = op("pad", {
  args: [input, intList.arg("pad")],
  options: {
    mode: t.literal("constant", "reflect", "replicate", "circular").default("constant"),
    value: t.number.default(0),
  },
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, pairs, { mode, value }): Tensor => {
  if (pairs.length % 2 !== 0 || pairs.length > 2 * x.ndim) {
    const shape = formatShape(x.shape);
    throw opError(`pad ${formatShape(pairs)} must have two widths for each padded dimension of ${shape}`);
  }
  if (mode !== "constant" && value !== 0)
    throw opError(`value ${value} only applies to mode "constant", not "${mode}"`);
  const widths = x.shape.map((_, dim): Widths => {
    const first = 2 * (x.ndim - 1 - dim);
    return [pairs[first] ?? 0, pairs[first + 1] ?? 0];
  });
  const growth = widths.map(([before, after]): Widths => [Math.max(before, 0), Math.max(after, 0)]);
  if (mode === "constant") return padWithValue(cropped(x, widths), growth, value);
  if (growth.every(([before, after]) => before + after === 0)) return cropped(x, widths).clone();
  // As in PyTorch, a circle closes over what the crop leaves, while a mirror also shows what it removes.
  if (mode === "circular") return padWithEdges(cropped(x, widths), growth, mode);
  const grown = padWithEdges(x, growth, mode);
  const result = cropped(grown, widths);
  return result === grown ? grown : result.clone();
});

function cropped(x: Tensor, widths: readonly Widths[]): Tensor {
  if (widths.every(([before, after]) => before >= 0 && after >= 0)) return x;
  const starts = widths.map(([before]) => Math.max(-before, 0));
  const shape = x.shape.map((size, dim) => size - starts[dim] + Math.min(widths[dim][1], 0));
  const bad = shape.findIndex((size) => size < 0);
  if (bad < 0) return partOf(x, boxRegion(shape, starts));
  throw opError(`widths ${formatShape(widths[bad])} crop more than the ${x.shape[bad]} elements of dimension ${bad}`);
}

/** The input and slabs of the value cover the result, so that each element is written once. */
function padWithValue(x: Tensor, growth: readonly Widths[], value: number): Tensor {
  const order = orderOf(x);
  const constant = constantLike(x, [], value);
  const starts = growth.map(([before]) => before);
  const sources = [x];
  const regions = [boxRegion(x.shape, starts.slice())];
  let { shape } = x;
  // From the inside out, which leaves the largest slabs unbroken in memory.
  for (const dim of order.toReversed()) {
    const [before, after] = growth[dim];
    const addSlab = (start: number, width: number): void => {
      sources.push(expanded([constant], shape.with(dim, width)));
      regions.push(boxRegion(shape.with(dim, width), starts.with(dim, start)));
    };
    if (before > 0) addSlab(0, before);
    if (after > 0) addSlab(before + shape[dim], after);
    shape = shape.with(dim, before + shape[dim] + after);
    starts[dim] = 0;
  }
  return joined(sources, { shape, order, regions });
}

function padWithEdges(x: Tensor, growth: readonly Widths[], mode: EdgeMode): Tensor {
  return growth.reduce((inner, [before, after], dim) => {
    if (before + after === 0) return inner;
    const size = inner.shape[dim];
    const most = size === 0 ? 0 : { reflect: size - 1, replicate: Infinity, circular: size }[mode];
    if (Math.max(before, after) > most) {
      const problem = `widths [${before}, ${after}] are too large for dimension ${dim} of ${formatShape(x.shape)}`;
      throw opError(`${problem}: mode "${mode}" allows at most ${most}`, RangeError);
    }
    return joined([edge(inner, dim, before, mode, true), inner, edge(inner, dim, after, mode, false)], {
      shape: inner.shape.with(dim, before + size + after),
      order: orderOf(inner),
      regions: consecutiveRegions(dim, [before, size, after]),
    });
  }, x);
}

/** A view of what goes before or after `x` along `dim`. */
function edge(x: Tensor, dim: number, width: number, mode: EdgeMode, isBefore: boolean): Tensor {
  const size = x.shape[dim];
  if (width === 0) return constantLike(x, x.shape.with(dim, 0), 0);
  switch (mode) {
    case "reflect":
      return flipped([partOf(x, spanRegion(dim, isBefore ? 1 : size - 1 - width, width))], [dim]);
    case "replicate":
      return expanded([partOf(x, spanRegion(dim, isBefore ? 0 : size - 1, 1))], x.shape.with(dim, width));
    case "circular":
      return partOf(x, spanRegion(dim, isBefore ? size - width : 0, width));
  }
}
