import { t } from "@kindling/dispatch";
import { differentiable } from "../../autograd/differentiable.ts";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { viewOf } from "../../primitives/copy.ts";
import { input, op, tensorType } from "../op.ts";
import { positionRegion } from "../shape/layouts.ts";
import { zeroed } from "../shape/parts.ts";
import { assertIntegers, INDEX_OP } from "./arguments.ts";
import { checkedIndex, TABLE_ROW } from "./range-check.ts";
import { slicesAt } from "./take.ts";

/** Clearing one row of the table's gradient afterwards costs less than masking what flows into it. */
const withFrozenRow = differentiable<[Tensor], number>({
  name: "embedding",
  forward: ([table]): Tensor => viewOf(table),
  backward: (grad, { attributes: row }): Tensor[] => [zeroed(grad, positionRegion(0, row))],
});

/** The row of `weight` for each integer of `input`. The row `paddingIdx` gets no gradient. */
export const embedding = op("embedding", {
  args: [input, tensorType.arg("weight")],
  options: { paddingIdx: t.nullable(t.int).default(null) },
  returns: tensorType,
  meta: INDEX_OP,
}).implement((indices, weight, { paddingIdx }): Tensor => {
  assertIntegers("the input", indices);
  if (weight.ndim !== 2) throw opError(`the weight must have shape [rows, size], not ${formatShape(weight.shape)}`);
  const [rows] = weight.shape;
  if (paddingIdx !== null && (paddingIdx < -rows || paddingIdx >= rows)) {
    throw opError(`paddingIdx ${paddingIdx} is out of range for a table of ${rows} rows`, RangeError);
  }
  const table = paddingIdx === null ? weight : withFrozenRow([weight], (paddingIdx + rows) % rows);
  return slicesAt(table, 0, checkedIndex(indices, rows, TABLE_ROW));
});
