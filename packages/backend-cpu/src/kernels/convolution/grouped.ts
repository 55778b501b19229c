import { type ContractKernel, contractionAxes } from "@kindling/graph";
import type { SideBySide } from "../contract/orientation.ts";

/**
 * If a batch of products lies side by side in memory, each with so few columns that several fit a vector, as the groups
 * of a convolution may: the depthwise form, with the columns of all groups as one axis. The groups' own axis is left
 * with a size of 1, and says only where the right operand's columns are.
 */
export function asGrouped(given: ContractKernel, lanes: number): SideBySide | undefined {
  if (given.bfloat16) return undefined;
  for (const kernel of [given, { ...given, left: given.right, right: given.left }]) {
    const { left, sizes, loads, stores, indices } = kernel;
    const { batch, rows, columns, depth } = contractionAxes(kernel);
    if (left.format || rows.length === 0 || depth.some((axis) => left.strides[axis] < 0)) continue;
    for (const lane of columns.toReversed()) {
      const groupWidth = sizes[lane];
      const group = batch.find((axis) => left.strides[axis] === groupWidth);
      if (group === undefined || groupWidth === 1 || lanes % groupWidth !== 0) continue;
      if (indices.concat(loads, stores).some(({ strides }) => strides[group] !== groupWidth * strides[lane])) continue;
      const others = batch.concat(columns).filter((axis) => axis !== group && axis !== lane);
      return {
        kernel: { ...kernel, sizes: sizes.with(lane, sizes[group] * groupWidth).with(group, 1) },
        axes: { batch: others, rows, columns: [group, lane], depth },
        groupWidth,
      };
    }
  }
  return undefined;
}
