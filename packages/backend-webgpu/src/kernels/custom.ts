import { type CustomBuffer, type CustomKernel, sizeOf } from "@kindling/graph";
import { ceilDiv } from "../integers.ts";
import { fromBits, toBits } from "../wgsl/scalar.ts";
import { type Launch, Shader, THREADS } from "../wgsl/shader.ts";

/**
 * A kernel of your own, in WGSL. It declares no bindings and no entry point, and reaches its tensors, which are
 * dense and row-major, through these names (`T` is `f32`, `i32` or `bool`, by the tensor's dtype):
 *
 * - `input0(i: u32) -> T`, `input1`, ...: an element, or zero past the end
 * - `setOutput(i: u32, value: T)`: does nothing past the end
 * - `number0() -> f32`, `number1`, ...: the numbers of the call
 * - `input0Size`, `outputSize`, `input0Shape`, `outputShape`: constants; a scalar's shape is `array(1u)`
 *
 * @example
 * ```ts
 * const scaled: WebGpuKernelSource = { wgsl: "fn compute(i: u32) { setOutput(i, input0(i) * number0()); }" };
 * ```
 */
export interface WebGpuKernelSource {
  /** Defines `fn compute(i: u32)`, which is called once for each element of the output. */
  readonly wgsl: string;
  /**
   * For threads that cooperate: how many workgroups to run. The code then defines `fn compute(group: u32, thread: u32)`,
   * which every thread calls, so it may use workgroup memory and barriers.
   */
  readonly workgroups?: (inputShapes: readonly (readonly number[])[], outputShape: readonly number[]) => number;
  /** Threads in a workgroup, up to 256. The default is 256. */
  readonly workgroupSize?: number;
}

export function customLaunch({ source, inputs, output, numbers }: CustomKernel): Launch {
  const { wgsl, workgroups, workgroupSize = THREADS } = source as Partial<WebGpuKernelSource>;
  if (typeof wgsl !== "string") throw new TypeError("a custom kernel for webgpu needs its code as a string in `wgsl`");
  const shader = new Shader({ threads: wholeNumber("workgroupSize", workgroupSize, THREADS) });
  // First, so that its directives are in place and the compiler's line numbers are its own.
  shader.declare(wgsl);

  /** Declares the function that reads a buffer. Sizes are text only where the code names them, so others share a shader. */
  const declareBuffer = (reader: string, name: string, buffer: CustomBuffer): { at: string; isInside: string } => {
    const { shape, type } = buffer;
    if (wgsl.includes(`${name}S`)) {
      shader.declare(`const ${name}Size = ${sizeOf(shape)}u;`);
      shader.declare(`const ${name}Shape = array(${shape.map((size) => `${size}u`).join() || "1u"});`);
    }
    const at = `${shader.address({ buffer: buffer.buffer, offset: 0, strides: [] })} + i`;
    const isInside = `i < ${shader.param(sizeOf(shape))}`;
    const { code } = fromBits(`${shader.accessor("load", buffer)}(${at})`, type, false);
    shader.declare(`fn ${reader}(i: u32) -> ${type} { if (${isInside}) { return ${code}; } return ${type}(); }`);
    return { at, isInside };
  };
  for (const [i, input] of inputs.entries()) declareBuffer(`input${i}`, `input${i}`, input);
  // `linalg` works in place, and so reads what it has set.
  const { at, isInside } = declareBuffer("kindling_output", "output", output);
  const bits = toBits({ code: "value", type: output.type, wide: false });
  const store = `${shader.accessor("store", output)}(${at}, ${bits});`;
  shader.declare(`fn setOutput(i: u32, value: ${output.type}) { if (${isInside}) { ${store} } }`);
  for (const [i, number] of numbers.entries()) {
    shader.declare(`fn number${i}() -> f32 { return bitcast<f32>(${shader.number(number)}); }`);
  }

  if (workgroups) {
    shader.line("compute(group, thread);");
    const count = workgroups(
      inputs.map(({ shape }) => shape),
      output.shape,
    );
    return shader.finish(wholeNumber("number of workgroups", count, 2 ** 31));
  }
  shader.line(`compute(${shader.globalThread(sizeOf(output.shape))});`);
  return shader.finish(ceilDiv(sizeOf(output.shape), shader.threads));
}

function wholeNumber(name: string, value: number, most: number): number {
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new RangeError(`a custom kernel's ${name} must be a whole number from 1 to ${most}, not ${value}`);
}
