import type { Expr } from "../ir/expr.ts";
import { type Program, ProgramBuilder } from "../ir/program.ts";
import type { MathOp } from "../ir/scalar-ops.ts";
import { exp, expm1, expOfNonPositive, sigmoid } from "./exp.ts";
import { fmod } from "./fmod.ts";
import { log, log1p } from "./log.ts";
import { pow } from "./pow.ts";
import { erf, tanh } from "./saturating.ts";
import { atan, atan2, cos, sin, tan } from "./trig.ts";

/** Each is branch-free, uses only primitives, and is right whether or not `fma` is fused. */
const LOWERINGS: Record<MathOp, (...args: Expr[]) => Expr> = {
  exp,
  expm1,
  sigmoid,
  log,
  log1p,
  tanh,
  erf,
  sin,
  cos,
  tan,
  atan,
  atan2,
  pow,
  fmod,
};

/** Rewrites every math function as primitives, except those that the backend has natively. */
export function lowerMath(program: Program, native: readonly MathOp[] = []): Program {
  const isLowered = (op: string): op is MathOp => op in LOWERINGS && !native.includes(op as MathOp);
  if (!program.instructions.some(({ op }) => isLowered(op))) return program;

  const builder = new ProgramBuilder();
  const moved: number[] = [];
  for (const instruction of program.instructions) {
    const { op, type } = instruction;
    const args = instruction.args.map((arg) => moved[arg]);
    if (!isLowered(op)) moved.push(builder.add(instruction, type, args));
    else if (op === "exp" && isLessItsMax(program, instruction.args[0]))
      moved.push(builder.apply(expOfNonPositive, ...args));
    else moved.push(builder.apply(LOWERINGS[op], ...args));
  }
  return builder.finish(program.results.map((result) => moved[result]));
}

/** Whether a value is `x - max(x)`, as in every stable softmax. */
function isLessItsMax({ instructions }: Program, position: number): boolean {
  const { op, args } = instructions[position];
  if (op !== "sub") return false;
  const subtracted = instructions[args[1]];
  return subtracted.op === "reduce" && subtracted.reducer === "max" && subtracted.args[0] === args[0];
}
