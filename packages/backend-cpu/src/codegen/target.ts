import { f32x4, relaxed, type Vec, v128 } from "../wasm/simd.ts";

/** What generated code may assume about the engine and the processor. */
export interface Target {
  readonly relaxedSimd: boolean;
  readonly sharedMemory: boolean;
  readonly vectorRegisters: 16 | 32;
  /** May shape tasks, but never the order of a sum. */
  readonly threads: number;
}

/** `a * b + c`. */
export function multiplyAdd(target: Target, a: Vec, b: Vec, c: Vec): Vec {
  return target.relaxedSimd ? relaxed.madd(a, b, c) : f32x4.add(f32x4.mul(a, b), c);
}

/** Each lane of `mask` is all ones or all zeros. */
export function blend(target: Target, mask: Vec, ifTrue: Vec, ifFalse: Vec): Vec {
  return (target.relaxedSimd ? relaxed.laneselect : v128.bitselect)(ifTrue, ifFalse, mask);
}
