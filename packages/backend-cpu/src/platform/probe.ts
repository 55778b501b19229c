import { FunctionBuilder } from "../builder/function.ts";
import { int } from "../builder/int.ts";
import { f32v, i32v, type Vec, vec, ZERO } from "../builder/vector.ts";
import { encodeModule } from "../wasm/module.ts";

export function hasSimd(): boolean {
  return WebAssembly.validate(storing(f32v.add(ZERO, ZERO)));
}

/**
 * It is not enough that a module validates. Engines had other orders of operands before the standard settled, and
 * round twice on a processor without FMA.
 */
export function hasRelaxedSimd(): boolean {
  // The product takes 25 bits.
  const [a, b, c] = [4097, 4099, -4096 * 4100].map((value) => f32v.fromI32(i32v.splat(value)));
  const module = storing(
    vec.relaxedSelect(
      f32v.fma(a, b, c),
      a,
      vec.constant((lane) => (lane < 3 ? -1 : 0)),
    ),
  );
  return WebAssembly.validate(module) && new Float32Array(run(module), 0, 4).join() === "3,3,3,4097";
}

/** x86 has 16 vector registers and Arm 32. Browsers do not say which they run on, but only x86 makes negative NaNs. */
export function countVectorRegisters(): 16 | 32 {
  const zero = vec.load(int(0));
  return new Int32Array(run(storing(f32v.div(zero, zero))))[0] < 0 ? 16 : 32;
}

function run(module: Uint8Array<ArrayBuffer>): ArrayBuffer {
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 1 });
  (new WebAssembly.Instance(new WebAssembly.Module(module), { env: { memory } }).exports.store as () => void)();
  return memory.buffer;
}

function storing(value: Vec): Uint8Array<ArrayBuffer> {
  const store = new FunctionBuilder(0);
  store.do(vec.store(int(0), value));
  return encodeModule({ store }, { sharedMemory: false });
}
