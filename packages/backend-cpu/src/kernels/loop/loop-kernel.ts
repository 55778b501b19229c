import type { LoopKernel } from "@kindling/graph";
import { type BodyPattern, patternKey, patternOf } from "../../codegen/body-pattern.ts";
import { Dataflow } from "../../codegen/dataflow.ts";
import { coordinatesOf, forEachPoint, runOf } from "../../codegen/iteration.ts";
import { type GeneratedKernel, KernelBuilder, type ScheduledKernel } from "../../codegen/kernel-builder.ts";
import type { Target } from "../../codegen/target.ts";
import { product } from "../../sizes.ts";
import { MAX_WINDOW, runRowsAcrossLanes, saveInvariants } from "./lanes-across-rows.ts";
import { MAX_SAVED_ROW, ROW_BLOCK, type RowOptions, runRowAlongLanes } from "./lanes-along-row.ts";
import { Nest } from "./nest.ts";
import { type LoopSchedule, MAX_TILE, scheduleLoop } from "./schedule.ts";

interface LoopClass extends RowOptions {
  readonly reduced: readonly boolean[];
  /** The axis that is cut into parts. */
  readonly cut?: number;
}

export function loopKernel(kernel: LoopKernel, target: Target): ScheduledKernel<LoopSchedule> {
  const schedule = scheduleLoop(kernel);
  const { sizes, reduced, parts } = schedule;
  const rowSizes = sizes.filter((_, axis) => reduced[axis]);
  const alongRow = reduced[reduced.length - 1];
  const long = product(rowSizes) > (alongRow ? ROW_BLOCK : MAX_WINDOW);
  const fitsScratch = alongRow && rowSizes.length === 1 && rowSizes[0] <= MAX_SAVED_ROW;
  const pattern = patternOf(schedule.body);
  return {
    key: `loop ${reduced} ${parts?.axis} ${long} ${fitsScratch} ${patternKey(pattern)}`,
    schedule,
    generate: () => generate(pattern, { reduced, cut: parts?.axis, long, fitsScratch }, target),
  };
}

function generate(pattern: BodyPattern, options: LoopClass, target: Target): GeneratedKernel<LoopSchedule> {
  const { reduced, cut } = options;
  const lane = reduced.length - 1;
  const kernel = new KernelBuilder<LoopSchedule>(target);
  const { fn } = kernel;
  const nest = new Nest(kernel, new Dataflow(pattern, reduced), reduced[lane] ? MAX_SAVED_ROW : MAX_TILE);
  const sizes = reduced.map((_, axis) => kernel.int((schedule) => schedule.sizes[axis]));
  const outerSizes = sizes.filter((_, axis) => axis < lane && !reduced[axis]);

  const [runIndex, tileIndex] = coordinatesOf(fn, kernel.task, [kernel.task, kernel.int(({ tiles }) => tiles)]);
  const pointsPerTask = kernel.int((schedule) => schedule.pointsPerTask);
  const points = runOf(
    fn,
    runIndex,
    pointsPerTask,
    kernel.int(({ outerPoints }) => outerPoints),
  );
  const tile = runOf(
    fn,
    tileIndex,
    kernel.int((schedule) => schedule.tile),
    sizes[lane],
  );
  if (!reduced[lane]) saveInvariants(nest, tile, 0, 0);

  forEachPoint(
    fn,
    { sizes: outerSizes, ...points },
    (axis, coordinate, inner) => {
      if (axis === 0 && cut !== undefined) {
        sizes[cut] = runOf(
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
