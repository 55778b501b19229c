import { type ContractKernel, type LoopKernel, ProgramBuilder } from "@kindling/graph";

/**
 * A contraction as a sum of products in a loop kernel. That suits those with nothing to reuse from a packed block:
 * dot products, a matrix by a vector, and depthwise convolutions, whose lanes then run along the channels.
 */
export function asLoop(kernel: ContractKernel): LoopKernel {
  const { program, loads, left, right } = kernel;
  const builder = new ProgramBuilder();
  const factors = [0, 1].map((i) => builder.add({ op: "load", ref: loads.length + i }, "f32"));
  const sum = builder.add({ op: "reduce", reducer: "sum" }, "f32", [builder.add({ op: "mul" }, "f32", factors)]);
  const moved: number[] = [];
  for (const instruction of program.instructions) {
    const args = instruction.args.map((arg) => moved[arg]);
    moved.push(instruction.op === "product" ? sum : builder.add(instruction, instruction.type, args));
  }
  const results = program.results.map((result) => moved[result]);
  return { ...kernel, kind: "loop", program: builder.finish(results), loads: [...loads, left, right] };
}
