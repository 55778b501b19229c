import {
  type Access,
  asLoop,
  type ContractKernel,
  type CustomBuffer,
  type CustomKernel,
  identityOf,
  type Kernel,
  type ScalarType,
  type ScanKernel,
  type ScatterKernel,
  type SortKernel,
} from "@kindling/graph";
import { runBody } from "./body.ts";
import { axesWhere, check, type Machine, offsetsOver, open } from "./memory.ts";
import { partsOf, stepsOf } from "./parts.ts";
import { combiner, roundToFloat16 } from "./scalar.ts";

/** The `source` of a custom kernel on the reference backend. */
export interface ReferenceSource {
  run(
    output: Float32Array | Int32Array,
    inputs: readonly (Float32Array | Int32Array)[],
    numbers: readonly number[],
    shapes: { readonly output: readonly number[]; readonly inputs: readonly (readonly number[])[] },
  ): void;
}

export function runKernel(kernel: Kernel, machine: Machine): void {
  switch (kernel.kind) {
    case "loop":
      for (const part of partsOf(kernel)) runBody(part, machine);
      break;
    case "contract":
      // Narrow operands are decoded by the table of formats, whose programs have tests of their own.
      if (kernel.left.format || kernel.right.format || kernel.bfloat16) runKernel(asLoop(kernel), machine);
      else for (const part of partsOf(kernel)) contract(part, machine);
      break;
    case "group":
      for (const member of kernel.members) runBody(member, machine);
      break;
    case "repeat":
      for (const member of stepsOf(kernel)) runKernel(member, machine);
      break;
    case "scan":
      scan(kernel, machine);
      break;
    case "sort":
      sort(kernel, machine);
      break;
    case "scatter":
      scatter(kernel, machine);
      break;
    case "custom":
      custom(kernel, machine);
      break;
    default:
      kernel.kind satisfies "attention";
      throw new Error("the reference fuses no attention, whose oracle is its composite");
  }
}

function contract(kernel: ContractKernel, machine: Machine): void {
  const { sizes, reduced } = kernel;
  const [outer, depth] = [axesWhere(reduced, false), axesWhere(reduced, true)];
  const [left, right] = [kernel.left, kernel.right].map((access) => {
    const { data, origin } = open(access, sizes, "f32", machine);
    return {
      data: kernel.float16 ? data.map(roundToFloat16) : data,
      starts: offsetsOver(outer, sizes, access.strides).map((offset) => origin + offset),
      steps: offsetsOver(depth, sizes, access.strides),
    };
  });
  const products = new Float32Array(left.starts.length);
  const [a, b, aSteps, bSteps] = [left.data, right.data, left.steps, right.steps];
  for (let i = 0; i < products.length; i++) {
    const aStart = left.starts[i];
    const bStart = right.starts[i];
    let sum = 0;
    for (let k = 0; k < aSteps.length; k++) sum += a[aStart + aSteps[k]] * b[bStart + bSteps[k]];
    products[i] = sum;
  }
  runBody({ ...kernel, sizes: sizes.map((size, axis) => (reduced[axis] ? 1 : size)) }, machine, products);
}

interface Lines {
  readonly count: number;
  get(line: number, j: number): number;
  set(line: number, j: number, value: number): void;
}

function linesOf(access: Access, sizes: readonly number[], type: ScalarType, machine: Machine): Lines {
  const { data, origin } = open(access, sizes, type, machine);
  const starts = offsetsOver([...sizes.keys()].slice(0, -1), sizes, access.strides);
  const step = access.strides[sizes.length - 1];
  return {
    count: starts.length,
    get: (line, j) => data[origin + starts[line] + j * step],
    set: (line, j, value) => {
      data[origin + starts[line] + j * step] = value;
    },
  };
}

function scan({ sizes, type, source, target, reducer }: ScanKernel, machine: Machine): void {
  const [from, to] = [linesOf(source, sizes, type, machine), linesOf(target, sizes, type, machine)];
  const combine = combiner(reducer, type);
  for (let line = 0; line < from.count; line++) {
    let total = identityOf(reducer, type);
    for (let j = 0; j < sizes[sizes.length - 1]; j++) {
      total = combine(total, from.get(line, j));
      to.set(line, j, total);
    }
  }
}

function sort({ sizes, type, source, target, descending }: SortKernel, machine: Machine): void {
  const [from, to] = [linesOf(source, sizes, type, machine), linesOf(target, sizes, "i32", machine)];
  const compare = (a: number, b: number): number =>
    Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || Number(a > b) - Number(a < b);
  for (let line = 0; line < from.count; line++) {
    const keys = Array.from({ length: sizes[sizes.length - 1] }, (_, j) => from.get(line, j));
    const order = [...keys.keys()].sort((i, j) => (descending ? -1 : 1) * compare(keys[i], keys[j]));
    for (const [j, position] of order.entries()) to.set(line, j, position);
  }
}

function scatter({ sizes, type, source, target, index, mode, targetLength }: ScatterKernel, machine: Machine): void {
  const [from, where] = [linesOf(source, sizes, type, machine), linesOf(index, sizes, "i32", machine)];
  const to = linesOf(target, sizes.with(-1, targetLength), type, machine);
  for (let line = 0; line < from.count; line++) {
    for (let j = 0; j < sizes[sizes.length - 1]; j++) {
      const place = where.get(line, j);
      if (place < 0 || place >= targetLength) continue;
      to.set(line, place, mode === "add" ? to.get(line, place) + from.get(line, j) : from.get(line, j));
    }
  }
}

function custom({ source, inputs, output, numbers }: CustomKernel, machine: Machine): void {
  const elements = ({ buffer, type, shape }: CustomBuffer): Float32Array | Int32Array => {
    const [data, count] = [machine.buffers[buffer][type], shape.reduce((a, b) => a * b, 1)];
    check(count <= data.length, `shape [${shape}] does not fit buffer ${buffer}`);
    return data.subarray(0, count);
  };
  const values = numbers.map((position) => machine.numbers.f32[position]);
  const shapes = { output: output.shape, inputs: inputs.map(({ shape }) => shape) };
  (source as ReferenceSource).run(elements(output), inputs.map(elements), values, shapes);
}
