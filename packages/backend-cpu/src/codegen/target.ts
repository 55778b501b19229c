import { f32v, type Vec, vec } from "../builder/vector.ts";
import type { InstructionSet } from "../x86/instructions.ts";

/** What generated code may assume about the engine and the processor. */
export interface Target {
  /** How many 32-bit values a vector holds. */
  readonly lanes: number;
  /** The instruction set, unless it is WebAssembly. */
  readonly machineCode?: InstructionSet;
  /** Whether multiply-adds are fused. */
  readonly relaxedSimd: boolean;
  /** Whether it has AVX512-BF16. */
  readonly bfloat16?: boolean;
  readonly sharedMemory: boolean;
  /** Whether the memory has 64-bit addresses, and so may pass 4 GiB. */
  readonly wide?: boolean;
  readonly vectorRegisters: 16 | 32;
  /** May shape tasks, but never the order of a sum. */
  readonly threads: number;
}

/** `a * b + c`. */
export function multiplyAdd(target: Target, a: Vec, b: Vec, c: Vec): Vec {
  return target.relaxedSimd ? f32v.fma(a, b, c) : f32v.add(f32v.mul(a, b), c);
}

/** Each lane of `mask` is all ones or all zeros. */
export function blend(target: Target, mask: Vec, ifTrue: Vec, ifFalse: Vec): Vec {
  return (target.relaxedSimd ? vec.relaxedSelect : vec.select)(ifTrue, ifFalse, mask);
}
