import type { Allocation, CustomBuffer, CustomKernel, PlanBuffer } from "@kindling/graph";
import { product } from "../codegen/sizes.ts";
import type { CpuKernelSource } from "../kernel-source.ts";
import { addressOf, type Launch, type Machine } from "./machine.ts";

export function customLaunch(
  { memory }: Machine,
  position: number,
  { source, inputs, output, numbers }: CustomKernel,
  buffers: readonly PlanBuffer[],
): Launch {
  if (!isCpuSource(source)) {
    throw new TypeError("a custom kernel for the CPU is an object with a method run(output, inputs, numbers, shapes)");
  }
  const shapes = { output: output.shape, inputs: inputs.map(({ shape }) => shape) };
  return {
    position,
    run(allocations: readonly Allocation[], bits: Int32Array): void {
      const view = ({ buffer, type, shape }: CustomBuffer): Float32Array | Int32Array => {
        const start = (addressOf(allocations[buffers[buffer].allocation]) + buffers[buffer].byteOffset) / 4;
        return (type === "f32" ? memory.floats : memory.ints).subarray(start, start + product(shape));
      };
      const floats = new Float32Array(bits.buffer, bits.byteOffset, bits.length);
      source.run(
        view(output),
        inputs.map(view),
        numbers.map((number) => floats[number]),
        shapes,
      );
    },
  };
}

function isCpuSource(source: object): source is CpuKernelSource {
  return "run" in source && typeof source.run === "function";
}
