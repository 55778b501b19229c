export * from "./backend.ts";
export { type CompileOptions, SCHEDULES, type Schedule } from "./compile/options.ts";
export { callsOf } from "./compile/plan-of-calls.ts";
export { asLoop } from "./fuse/as-loop.ts";
export { repeatOperation, type Step, stepOf } from "./fuse/repeat.ts";
export type { KernelDescription, KernelSource } from "./inspect/describe-kernel.ts";
export { type ExplainedKernel, type ExplainedPlan, Explanation } from "./inspect/explanation.ts";
export { type KernelTiming, type KernelTotal, Profile, Profiler } from "./inspect/profile.ts";
export {
  buffersOf,
  type ContractionAxes,
  contractionAxes,
  type Stages,
  stagesOf,
  withAccesses,
  withStrides,
} from "./ir/analysis.ts";
export type * from "./ir/attention.ts";
export { type Call, oncePerKernel } from "./ir/call.ts";
export { Expr, type ExprLike, type FaultMessage } from "./ir/expr.ts";
export * from "./ir/formats.ts";
export type * from "./ir/kernel.ts";
export { type Instruction, type Opcode, type Program, ProgramBuilder } from "./ir/program.ts";
export * from "./ir/scalar-ops.ts";
export { expOfNonPositive } from "./math/exp.ts";
export { lowerMath } from "./math/lower-math.ts";
export * from "./record/layout.ts";
export * from "./record/operation.ts";
export * from "./record/record-again.ts";
export * from "./record/storage.ts";
export type { Revocable } from "./run/in-flight.ts";
export { Rerun } from "./run/rerun.ts";
export { Run } from "./run/run.ts";
export { type Part, Script } from "./run/script.ts";
export { Stream } from "./run/stream.ts";
