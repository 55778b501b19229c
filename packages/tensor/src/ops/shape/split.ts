import { t } from "@kindling/dispatch";
import { formatShape, opError } from "../../core/errors.ts";
import { checkedShape } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { orderOf } from "../../primitives/copy.ts";
import { input, intOrList, op, tensorType } from "../op.ts";
import { existingDim, SHAPE_OP } from "./arguments.ts";
import { consecutiveRegions, positionRegion, type Region } from "./layouts.ts";
import { separated } from "./parts.ts";

const ALONG_DIM = {
  options: { dim: t.int.default(0) },
  positional: ["dim"],
  returns: t.list(tensorType),
  meta: SHAPE_OP,
} as const;

/** Cuts `dim` into views of one size, of which the last may be shorter, or of the listed sizes. */
export const split = op("split", { args: [input, intOrList.arg("splitSizeOrSections")], ...ALONG_DIM }).implement(
  (x, sections, { dim }): readonly Tensor[] => {
    const at = existingDim(x, dim);
    const lengths = typeof sections === "number" ? equalLengths(x.shape[at], sections) : checkedShape(sections);
    const total = lengths.reduce((sum, length) => sum + length, 0);
    if (total !== x.shape[at]) {
      const actual = `dimension ${at} of ${formatShape(x.shape)} has ${x.shape[at]}`;
      throw opError(`the sizes ${formatShape(lengths)} add up to ${total}, but ${actual}`);
    }
    return cut(x, consecutiveRegions(at, lengths));
  },
);

/** Cuts `dim` into at most `chunks` views of one size, of which the last may be shorter. */
export const chunk = op("chunk", { args: [input, t.int.arg("chunks")], ...ALONG_DIM }).implement(
  (x, chunks, { dim }): readonly Tensor[] => {
    const at = existingDim(x, dim);
    const size = x.shape[at];
    if (chunks < 1) throw opError(`chunks must be 1 or more, not ${chunks}`, RangeError);
    const lengths = size === 0 ? new Array<number>(chunks).fill(0) : equalLengths(size, Math.ceil(size / chunks));
    return cut(x, consecutiveRegions(at, lengths));
  },
);

/** A view for each position along `dim`, without that dimension. In a loop it is far cheaper than `select`. */
export const unbind = op("unbind", { args: [input], ...ALONG_DIM }).implement((x, { dim }): readonly Tensor[] => {
  const at = existingDim(x, dim);
  const regions = Array.from({ length: x.shape[at] }, (_, position) => positionRegion(at, position));
  return cut(x, regions);
});

function cut(whole: Tensor, regions: readonly Region[]): readonly Tensor[] {
  return separated([whole], { shape: whole.shape, order: orderOf(whole), regions });
}

function equalLengths(total: number, length: number): number[] {
  if (total === 0 && length >= 0) return [0];
  if (length < 1) throw opError(`the size of a part must be 1 or more, not ${length}`, RangeError);
  return Array.from({ length: Math.ceil(total / length) }, (_, i) => Math.min(length, total - i * length));
}
