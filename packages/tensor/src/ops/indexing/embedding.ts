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
  const { rows, padding } = lookUp(indices, weight, paddingIdx);
  return slicesAt(padding === null ? weight : withFrozenRow([weight], padding), 0, rows);
});

/** Checks the arguments of a look-up, and counts the padding's row from the start. */
export function lookUp(
  indices: Tensor,
  weight: Tensor,
  paddingIdx: number | null,
): { rows: Tensor; padding: number | null } {
  assertIntegers("the input", indices);
  if (weight.ndim !== 2) throw opError(`the weight must have shape [rows, size], not ${formatShape(weight.shape)}`);
  const [count] = weight.shape;
  if (paddingIdx !== null && (paddingIdx < -count || paddingIdx >= count)) {
    throw opError(`paddingIdx ${paddingIdx} is out of range for a table of ${count} rows`, RangeError);
  }
  return {
    rows: checkedIndex(indices, count, TABLE_ROW),
    padding: paddingIdx === null ? null : (paddingIdx + count) % count,
  };
}
