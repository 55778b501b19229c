import type { Program } from "../ir/program.ts";
import type { MathOp } from "../ir/scalar-ops.ts";

/** Rewrites every math function as primitives, except those that the backend has natively. */
export declare function lowerMath(program: Program, native?: readonly MathOp[]): Program;
