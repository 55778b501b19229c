import { t } from "@kindling/dispatch";
import { sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { Tensor } from "../../core/tensor.ts";
import { runOp } from "../../execution/run-op.ts";
import { input, op, tensorType } from "../op.ts";
import { afterReading } from "./after-reading.ts";
import { INDEX_OP } from "./arguments.ts";
import { coordinatesOf } from "./masks.ts";
import type { Range } from "./ranges.ts";
import { applySelectors, isMask, type Selector, startingDims } from "./selectors.ts";

const rangeType = t.custom<Range>(
  "[start, end, step]",
  (value) =>
    Array.isArray(value) &&
    value.length <= 3 &&
    value.every((end) => end === null || end === undefined || Number.isSafeInteger(end)),
);

/**
 * Like `at`, with the selectors in a list, and also takes bool masks: a mask stands for the coordinates where it is
 * true. With a mask the result is a promise, since its shape depends on data.
 */
export const index = op("index", {
  args: [input, t.list(t.union(tensorType, t.int, rangeType, t.literal(null, ":", "...", "newaxis"))).arg("indices")],
  returns: t.union(tensorType, t.promise(tensorType)),
  meta: { ...INDEX_OP, isAsync: (_, indices): boolean => Array.isArray(indices) && indices.some(isMask) },
}).implement((x, selectors): Tensor | Promise<Tensor> =>
  selectors.some(isMask) ? indexWithMasks(x, selectors) : applySelectors(x, selectors),
);

/**
 * NumPy's square brackets, with one selector for each dimension. Dimensions left over are kept whole.
 *
 * | Selector                       | NumPy            | Takes                                                |
 * | ------------------------------ | ---------------- | ---------------------------------------------------- |
 * | `2`, `-1`                      | `2`, `-1`        | one position, and drops the dimension                |
 * | `[1, 4]`, `[1, null]`          | `1:4`, `1:`      | a range `[start, end]`; null is an open end          |
 * | `[null, null, 2]`              | `::2`            | a range with a step, which may be negative           |
 * | `":"` or `null`                | `:`              | the whole dimension                                  |
 * | `"..."`                        | `...`            | all the dimensions that no other selector takes      |
 * | `"newaxis"`                    | `None`           | nothing, and adds a dimension of size 1              |
 * | an int32 tensor                | an integer array | those positions; several tensors broadcast together  |
 *
 * The result is a view, unless a selector is a tensor. For masks, see `index`.
 *
 * @example
 * logits.at(":", -1); // logits[:, -1]
 * x.at(0, [1, null], "...", [null, null, 2]); // x[0, 1:, ..., ::2]
 * scores.at(rows, columns); // scores[rows, columns]
 */
export function at(input: Tensor, ...selectors: Selector[]): Tensor {
  return runOp("at", () => {
    if (!selectors.some(isMask)) return index(input, selectors) as Tensor;
    throw opError(
      "a mask makes the result's shape depend on data. Use `await x.index([mask])`, or where().",
      TypeError,
    );
  });
}

function indexWithMasks(x: Tensor, selectors: readonly Selector[]): Promise<Tensor> {
  return afterReading("index", (hold) => {
    const starts = startingDims(x.shape, selectors);
    selectors.forEach((selector, i) => {
      if (isMask(selector)) assertMaskFits(selector, x, starts[i]);
    });
    const source = hold(x);
    const held = selectors.map((selector) => (selector instanceof Tensor ? hold(selector) : structuredClone(selector)));
    return {
      read: held.filter(isMask),
      finish(data): Tensor {
        let [grown, next] = [source, 0];
        const unmasked = held.flatMap((selector, i): Selector[] => {
          if (!isMask(selector)) return [selector];
          // A mask of 0 dimensions applies to a new one.
          if (selector.ndim === 0) grown = grown.unsqueeze(starts[i] + grown.ndim - source.ndim);
          return coordinatesOf(data[next++], selector.ndim > 0 ? selector.shape : [1], source).unbind({ dim: 1 });
        });
        return applySelectors(grown, unmasked);
      },
    };
  });
}

function assertMaskFits(mask: Tensor, x: Tensor, dim: number): void {
  if (sameNumbers(mask.shape, x.shape.slice(dim, dim + mask.ndim))) return;
  throw opError(
    `a mask of shape ${formatShape(mask.shape)} does not match ${formatShape(x.shape)} from dimension ${dim}`,
  );
}
