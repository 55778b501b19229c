import { FunctionBuilder } from "../wasm/function.ts";
import { int } from "../wasm/int.ts";
import { ModuleBuilder } from "../wasm/module.ts";
import { f32x4, relaxed, type Vec, v128, ZERO } from "../wasm/simd.ts";

export function hasSimd(): boolean {
  return isValid(f32x4.add(ZERO, ZERO));
}

export function hasRelaxedSimd(): boolean {
  return isValid(relaxed.laneselect(relaxed.madd(ZERO, ZERO, ZERO), ZERO, ZERO));
}

/** x86 has 16 vector registers and Arm 32. Browsers do not say which they run on, but only x86 makes negative NaNs. */
export function countVectorRegisters(): 16 | 32 {
  const floats = Float32Array.of(Number.POSITIVE_INFINITY);
  floats[0] -= floats[0];
  return new Int32Array(floats.buffer)[0] < 0 ? 16 : 32;
}

function isValid(value: Vec): boolean {
  const fn = new FunctionBuilder(0);
  fn.do(v128.store(int(0), value));
  return WebAssembly.validate(new ModuleBuilder(false).encode({ probe: fn }));
}
