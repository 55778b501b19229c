import { Expr } from "../ir/expr.ts";
import { type Program, ProgramBuilder } from "../ir/program.ts";
import type { MathOp } from "../ir/scalar-ops.ts";
import { exp, expm1 } from "./exp.ts";
import { fmod } from "./fmod.ts";
import { log, log1p } from "./log.ts";
import { pow } from "./pow.ts";
import { erf, tanh } from "./saturating.ts";
import { atan, atan2, cos, sin, tan } from "./trig.ts";

/** Each is branch-free, uses only primitives, and is right whether or not `fma` is fused. */
const LOWERINGS: Record<MathOp, (...args: Expr[]) => Expr> = {
  exp,
  expm1,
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
    moved.push(isLowered(op) ? inline(builder, op, args) : builder.add(instruction, type, args));
  }
  return builder.finish(program.results.map((result) => moved[result]));
}

function inline(builder: ProgramBuilder, op: MathOp, args: readonly number[]): number {
  const lowered = LOWERINGS[op](...args.map((position) => new Expr({ op: "arg", index: position }, "f32")));
  return builder.addExpr(lowered, (leaf) => (leaf as { index: number }).index);
}
