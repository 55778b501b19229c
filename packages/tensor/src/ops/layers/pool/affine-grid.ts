import { t } from "@kindling/dispatch";
import { sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { linspace } from "../../create/range.ts";
import { intList, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";

/**
 * The grid with which `gridSample` gives a result of shape `size`, from affine matrices: `[batch, 2, 3]` for images, or
 * `[batch, 3, 4]` for volumes.
 */
export const affineGrid = op("affineGrid", {
  args: [tensorType.arg("theta"), intList.arg("size")],
  options: { alignCorners: t.boolean.default(false) },
  returns: tensorType,
  meta: { category: "pool" },
}).implement((theta, size, { alignCorners }): Tensor => {
  assertFloat({ theta });
  const [batch, , ...sizes] = size;
  const rank = sizes.length;
  if (rank < 2 || rank > 3 || sizes.some((each) => each < 1)) {
    throw opError(`size must be [batch, channels, depth?, height, width] with pixels, not ${formatShape(size)}`);
  }
  const expected = [batch, rank, rank + 1];
  if (!sameNumbers(theta.shape, expected)) {
    throw opError(
      `theta has shape ${formatShape(theta.shape)}, but size ${formatShape(size)} needs ${formatShape(expected)}`,
    );
  }
  // Sums of columns and not a product, which mixed precision would round to less than a pixel's width.
  const units = sizes.map(() => 1);
  const columns = theta.reshape([batch, ...units, rank, rank + 1]).unbind(-1);
  return sizes.reduce((grid, count, dim) => {
    const end = count === 1 ? 0 : alignCorners ? 1 : (count - 1) / count;
    const centres = linspace(-end, end, count, { device: theta.device }).reshape([...units.with(dim, count), 1]);
    return grid.add(centres.mul(columns[rank - 1 - dim]));
  }, columns[rank]);
});
