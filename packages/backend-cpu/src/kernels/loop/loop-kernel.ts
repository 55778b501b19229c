import type { LoopKernel } from "@kindling/graph";
import { BodyAnalysis } from "../../codegen/body-analysis.ts";
import { type BodyPattern, patternKey, patternOf } from "../../codegen/body-pattern.ts";
import { coordinatesOf, forEachPoint, spanOf } from "../../codegen/iteration.ts";
import { type GeneratedKernel, KernelBuilder, type PartitionedKernel } from "../../codegen/kernel-builder.ts";
import { product } from "../../codegen/sizes.ts";
import type { Target } from "../../codegen/target.ts";
import { MAX_WINDOW, runRowsAcrossLanes, saveInvariants } from "./lanes-across-rows.ts";
import { MAX_SAVED_ROW, ROW_BLOCK, type RowOptions, runRowAlongLanes } from "./lanes-along-row.ts";
import { Nest } from "./nest.ts";
import { type LoopPartition, MAX_TILE, partitionLoop } from "./partition.ts";

interface LoopClass extends RowOptions {
  readonly reduced: readonly boolean[];
  /** The axis that is cut into parts. */
  readonly cut?: number;
}

export function loopKernel(kernel: LoopKernel, lane: number, target: Target): PartitionedKernel<LoopPartition> {
  const partition = partitionLoop(kernel, lane, target.lanes);
  const { sizes, reduced, parts } = partition;
  const rowSizes = sizes.filter((_, axis) => reduced[axis]);
  const alongRow = reduced[reduced.length - 1];
  const long = product(rowSizes) > (alongRow ? ROW_BLOCK : MAX_WINDOW);
  const fitsScratch = alongRow && rowSizes.length === 1 && rowSizes[0] <= MAX_SAVED_ROW;
  return {
    key: `loop ${reduced} ${parts?.axis} ${long} ${fitsScratch} ${patternKey(partition.body)}`,
    target,
    partition,
    generate: () => generate(patternOf(partition.body), { reduced, cut: parts?.axis, long, fitsScratch }, target),
  };
}

function generate(pattern: BodyPattern, options: LoopClass, target: Target): GeneratedKernel<LoopPartition> {
  const { reduced, cut } = options;
  const lane = reduced.length - 1;
  const kernel = new KernelBuilder<LoopPartition>(target);
  const { fn } = kernel;
  const nest = new Nest(kernel, new BodyAnalysis(pattern, reduced), reduced[lane] ? MAX_SAVED_ROW : MAX_TILE);
  const sizes = reduced.map((_, axis) => kernel.int((partition) => partition.sizes[axis]));
  const outerSizes = sizes.filter((_, axis) => axis < lane && !reduced[axis]);

  const [runIndex, tileIndex] = coordinatesOf(fn, kernel.task, [kernel.task, kernel.int(({ tiles }) => tiles)]);
  const pointsPerTask = kernel.int((partition) => partition.pointsPerTask);
  const points = spanOf(
    fn,
    runIndex,
    pointsPerTask,
    kernel.int(({ outerPoints }) => outerPoints),
  );
  const tile = spanOf(
    fn,
    tileIndex,
    kernel.int((partition) => partition.tile),
    sizes[lane],
  );
  if (!reduced[lane]) saveInvariants(nest, tile, 0, 0);

  forEachPoint(
    fn,
    { sizes: outerSizes, ...points },
    (axis, coordinate, inner) => {
      if (axis === 0 && cut !== undefined) {
        sizes[cut] = spanOf(
          fn,
          coordinate,
          kernel.int(({ parts }) => parts?.length ?? 0),
          sizes[cut],
        ).count;
      }
      nest.values.within(coordinate, inner);
    },
    () => {
      const row = sizes.filter((_, axis) => reduced[axis]).map((end) => ({ start: 0, end }));
      if (reduced[lane]) runRowAlongLanes(nest, row, options);
      else runRowsAcrossLanes(nest, row, tile, outerSizes.length, options.long);
    },
  );
  return kernel.finish();
}
