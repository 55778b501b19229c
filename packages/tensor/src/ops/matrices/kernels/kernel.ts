import { type Routine, type Shape, specialisedKernels } from "@kindling/graph";
import { opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { runKernel } from "../../../primitives/custom.ts";

// Pivots and iterations depend on the data, so they are custom kernels, which only a program that uses them loads.
specialisedKernels.wanted = true;

/** Dense and row-major. */
export interface Matrix {
  readonly values: Float32Array;
  readonly rows: number;
  readonly columns: number;
}

export interface MatrixKernel {
  /** The CPU has vector code for these. `cpu` then runs only in a page that has yet to load that code. */
  readonly routine?: Routine;
  /** Fills the output for one matrix of the batch. */
  cpu(output: Matrix, inputs: readonly Matrix[], number: number): void;
  /**
   * Defines `fn each(thread: u32)`, which the `THREADS` threads of one matrix call. They have the output's `rows()` and
   * `columns()`, its elements through `at` and `put`, and `sync` to see each other's. `given` reads the first input.
   * Sizes are numbers of the call, so one shader serves them all.
   */
  readonly wgsl: string;
}

const THREADS = 128;
/** What a float32 counts exactly. */
const LONGEST_SIDE = 2 ** 24;

const PRELUDE = `
const THREADS = ${THREADS}u;
fn rows() -> u32 { return u32(number1()); }
fn columns() -> u32 { return u32(number2()); }
fn givenRows() -> u32 { return u32(number3()); }
fn givenColumns() -> u32 { return u32(number4()); }
var<private> matrix: u32;
fn at(row: u32, column: u32) -> f32 { return kindling_output((matrix * rows() + row) * columns() + column); }
fn put(row: u32, column: u32, value: f32) { setOutput((matrix * rows() + row) * columns() + column, value); }
fn given(row: u32, column: u32) -> f32 { return input0((matrix * givenRows() + row) * givenColumns() + column); }
fn sync() { storageBarrier(); workgroupBarrier(); }
fn compute(group: u32, thread: u32) { matrix = group; each(thread); }`;

/** Gives the function that runs a kernel on `[count, rows, columns]` tensors, with a result of the given size for each. */
export function matrixKernel({
  routine,
  cpu,
  wgsl,
}: MatrixKernel): (inputs: Tensor[], size: Shape, number?: number) => Tensor {
  const source = {
    // So `vmap` may add its samples to the first dimension.
    takesBatches: true,
    ...(routine && { kindling_routine: routine }),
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
  return (inputs, size, number = 0) => {
    const [count, ...given] = inputs[0].shape;
    const longest = Math.max(...size);
    if (longest > LONGEST_SIDE) throw opError(`a side of ${longest} is past the limit of ${LONGEST_SIDE}`, RangeError);
    return runKernel(source, { inputs, numbers: [number, ...size, ...given], shape: [count, ...size] });
  };
}

function matrixOf(all: Float32Array, [, rows, columns]: Shape, index: number): Matrix {
  return { values: all.subarray(index * rows * columns, (index + 1) * rows * columns), rows, columns };
}
