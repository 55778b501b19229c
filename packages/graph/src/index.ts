export * from "./backend.ts";
export * from "./ir/analysis.ts";
export { Expr, type ExprLike, type FaultMessage } from "./ir/expr.ts";
export type * from "./ir/kernel.ts";
export { type Instruction, type Opcode, type Program, ProgramBuilder } from "./ir/program.ts";
export * from "./ir/scalar-ops.ts";
export { lowerMath } from "./math/lower-math.ts";
