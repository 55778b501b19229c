import { FunctionBuilder } from "../wasm/function.ts";
import { int } from "../wasm/int.ts";
import { ModuleBuilder } from "../wasm/module.ts";
import { f32x4, relaxed, type Vec, v128, ZERO } from "../wasm/simd.ts";

export function hasSimd(): boolean {
  return WebAssembly.validate(storing(f32x4.add(ZERO, ZERO)));
}

export function hasRelaxedSimd(): boolean {
  return WebAssembly.validate(storing(relaxed.laneselect(relaxed.madd(ZERO, ZERO, ZERO), ZERO, ZERO)));
}

/** x86 has 16 vector registers and Arm 32. Browsers do not say which they run on, but only x86 makes negative NaNs. */
export function countVectorRegisters(): 16 | 32 {
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 1 });
  const zero = v128.load(int(0));
  const module = new WebAssembly.Module(storing(f32x4.div(zero, zero)));
  (new WebAssembly.Instance(module, { env: { memory } }).exports.store as () => void)();
  return new Int32Array(memory.buffer)[0] < 0 ? 16 : 32;
}

function storing(value: Vec): Uint8Array<ArrayBuffer> {
  const store = new FunctionBuilder(0);
  store.do(v128.store(int(0), value));
  return new ModuleBuilder(false).encode({ store });
}
