import type { CustomBuffer, CustomKernel } from "@kindling/graph";
import { product } from "../codegen/sizes.ts";
import type { CpuKernelSource } from "../kernel-source.ts";
import { type Launch, type Machine, slotOf } from "./machine.ts";

export function customLaunch({ memory }: Machine, { source, inputs, output, numbers }: CustomKernel): Launch {
  if (!isCpuSource(source)) {
    throw new TypeError("a custom kernel for the CPU is an object with a method run(output, inputs, numbers, shapes)");
  }
  const shapes = { output: output.shape, inputs: inputs.map(({ shape }) => shape) };
  return (addresses, bits) => {
    const view = ({ buffer, type, shape }: CustomBuffer): Float32Array | Int32Array => {
      const start = addresses[slotOf(buffer)] / 4;
      return (type === "f32" ? memory.floats : memory.ints).subarray(start, start + product(shape));
    };
    const floats = new Float32Array(bits.buffer, bits.byteOffset, bits.length);
    source.run(
      view(output),
      inputs.map(view),
      numbers.map((number) => floats[number]),
      shapes,
    );
  };
}

function isCpuSource(source: object): source is CpuKernelSource {
  return "run" in source && typeof source.run === "function";
}
