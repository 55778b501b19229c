import type { Shape } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { runKernel } from "../../../primitives/custom.ts";

// Pivots and iterations depend on the data, so they are custom kernels, which only a program that uses them loads.

/** Dense and row-major. */
export interface Matrix {
  readonly values: Float32Array;
  readonly rows: number;
  readonly columns: number;
}

export interface MatrixKernel {
  /** Fills the output for one matrix of the batch. */
  cpu(output: Matrix, inputs: readonly Matrix[], number: number): void;
  /**
   * Defines `fn each(thread: u32)`, which the `THREADS` threads of one matrix call. They have the output's `ROWS` and
   * `COLUMNS`, its elements through `at` and `put`, and `sync` to see each other's. `given` reads the first input.
   */
  readonly wgsl: string;
}

const THREADS = 128;

const PRELUDE = `
const THREADS = ${THREADS}u;
const ROWS = outputShape[1];
const COLUMNS = outputShape[2];
var<private> matrix: u32;
fn at(row: u32, column: u32) -> f32 { return getOutput((matrix * ROWS + row) * COLUMNS + column); }
fn put(row: u32, column: u32, value: f32) { setOutput((matrix * ROWS + row) * COLUMNS + column, value); }
fn given(row: u32, column: u32) -> f32 { return input0((matrix * input0Shape[1] + row) * input0Shape[2] + column); }
fn sync() { storageBarrier(); workgroupBarrier(); }
fn compute(group: u32, thread: u32) { matrix = group; each(thread); }`;

/** Gives the function that runs a kernel on `[count, rows, columns]` tensors, with a result of the given size for each. */
export function matrixKernel({ cpu, wgsl }: MatrixKernel): (inputs: Tensor[], size: Shape, number?: number) => Tensor {
  const source = {
    // So `vmap` may add its samples to the first dimension.
    takesBatches: true,
    run(
      output: Float32Array,
      inputs: Float32Array[],
      [number]: number[],
      shapes: { output: Shape; inputs: Shape[] },
    ): void {
      for (let i = 0; i < shapes.output[0]; i++) {
        const matrices = inputs.map((input, at) => matrixOf(input, shapes.inputs[at], i));
        cpu(matrixOf(output, shapes.output, i), matrices, number);
      }
    },
    wgsl: wgsl + PRELUDE,
    workgroups: (_: unknown, output: Shape): number => output[0],
    workgroupSize: THREADS,
  };
  return (inputs, size, number = 0) =>
    runKernel(source, { inputs, numbers: [number], shape: [inputs[0].size(0), ...size] });
}

function matrixOf(all: Float32Array, [, rows, columns]: Shape, index: number): Matrix {
  return { values: all.subarray(index * rows * columns, (index + 1) * rows * columns), rows, columns };
}
