import type { CustomBuffer, CustomKernel, Routine } from "@kindling/graph";
import { spanOf } from "../../codegen/iteration.ts";
import {
  type GeneratedKernel,
  KernelBuilder,
  type PartitionedKernel,
  type Work,
} from "../../codegen/kernel-builder.ts";
import { itemsPerTask } from "../../codegen/sizes.ts";
import type { Target } from "../../codegen/target.ts";
import { choleskyRows, eliminateColumns, substitute } from "./elimination.ts";
import { fourier } from "./fourier.ts";
import { Rows } from "./rows.ts";

const ROUTINES = { choleskyRows, eliminateColumns, substitute, fourier };
const CYCLES_PER_ROW = 100;

interface Partition extends Work {
  /** The output and then the inputs, each of shape `[count, rows, columns]`. */
  readonly stacks: readonly CustomBuffer[];
  readonly numbers: readonly number[];
  readonly matricesPerTask: number;
}

/** The code for a custom kernel that names a routine. Threads share the matrices of its batch. */
export function routineKernel(kernel: CustomKernel, target: Target): PartitionedKernel<Partition> | undefined {
  const { source, inputs, output, numbers } = kernel;
  const { kindling_routine: routine } = source as { kindling_routine?: Routine };
  if (!routine || output.shape.includes(0)) return undefined;
  const [count, rows, columns] = output.shape;
  const [, steps] = inputs[inputs.length - 1].shape;
  const cyclesEach =
    routine === "fourier"
      ? (8 * rows * Math.log2(rows)) / target.lanes
      : steps * (CYCLES_PER_ROW + (steps * columns) / target.lanes);
  const matricesPerTask = itemsPerTask(count, cyclesEach);
  const tasks = Math.ceil(count / matricesPerTask);
  return {
    key: routine,
    target,
    partition: { stacks: [output, ...inputs], numbers, matricesPerTask, tasks, cycles: count * cyclesEach },
    generate: () => generate(routine, 1 + inputs.length, target),
  };
}

function generate(routine: Routine, stackCount: number, target: Target): GeneratedKernel<Partition> {
  const kernel = new KernelBuilder<Partition>(target);
  const { fn } = kernel;
  const perTask = kernel.int(({ matricesPerTask }) => matricesPerTask);
  const count = kernel.int(({ stacks }) => stacks[0].shape[0]);
  const { start, end } = spanOf(fn, kernel.task, perTask, count);
  fn.for(start, end, 1, (matrix) => {
    const matrices = Array.from({ length: stackCount }, (_, i) => {
      const first = kernel.address(({ stacks }) => ({ buffer: stacks[i].buffer, offset: 0, strides: [] }));
      const [own, rows, columns] = [0, 1, 2].map((dim) => kernel.int(({ stacks }) => stacks[i].shape[dim]));
      // An input may have fewer matrices, which then repeat.
      return new Rows(kernel, first.add(matrix.rem(own).mul(rows).mul(columns).shl(2)), rows, columns);
    });
    const number = kernel.splat(({ numbers }) => ({ number: numbers[0] }));
    ROUTINES[routine](kernel, matrices, number);
  });
  return kernel.finish();
}
