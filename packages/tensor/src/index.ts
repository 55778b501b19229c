import "./members.ts";

export type {
  ExplainedKernel,
  ExplainedPlan,
  Explanation,
  KernelSource,
  KernelTiming,
  KernelTotal,
  Profile,
} from "@kindling/graph";
export { type Backend, type BackendInfo, Expr, type MemoryUsage, OutOfMemoryError, type Shape } from "@kindling/graph";
export { detectAnomaly } from "./autograd/anomaly.ts";
export type { BackwardOptions } from "./autograd/backward.ts";
export { checkpoint } from "./autograd/checkpoint.ts";
export {
  type BackwardContext,
  type DifferentiableRule,
  differentiable,
  type ForwardContext,
} from "./autograd/differentiable.ts";
export { type Gradients, type GradOptions, grad, valueAndGrad } from "./autograd/functional.ts";
export { type GradcheckOptions, gradcheck } from "./autograd/gradcheck.ts";
export { enableGrad, isGradEnabled, noGrad } from "./autograd/modes.ts";
export type { Stateful } from "./core/children.ts";
export { type Precision, withPrecision } from "./core/context.ts";
export {
  type Device,
  defaultDevice,
  deviceInfo,
  memoryUsage,
  resetPeakMemory,
  synchronize,
  useBackend,
} from "./core/devices.ts";
export type { DType, Quantization, TensorData } from "./core/dtype.ts";
export { scope } from "./core/scope.ts";
export { type Role, Tensor } from "./core/tensor.ts";
export * as distributions from "./distributions/index.ts";
export { type CompileOptions, compile } from "./execution/compile.ts";
export { explain, profile } from "./execution/inspect.ts";
export type { NestedArray } from "./host/read.ts";
export { type TensorLike, type TensorOptions, tensor } from "./host/upload.ts";
export { defineOp, definePointwise, type PointwiseDefinition, t } from "./ops/define.ts";
export * as fft from "./ops/fft/functions.ts";
export * from "./ops/functions.ts";
export { listOps } from "./ops/list.ts";
export * as linalg from "./ops/matrices/functions.ts";
export * from "./ops/methods.ts";
export type { OpMeta } from "./ops/op.ts";
export { type KernelCall, runKernel } from "./primitives/custom.ts";
export { getRandomState, manualSeed, type RandomState, setRandomState } from "./random/generator.ts";
export { replay } from "./replay/replay.ts";
export type { Communicator, Exchangeable } from "./state/communicator.ts";
export { buffer, parameter } from "./state/roles.ts";
export { type JacobianOptions, jacobian, jvp } from "./transforms/derivatives.ts";
export { type VmapOptions, vmap } from "./transforms/vmap.ts";
