// What Kindling's own packages need of this one. It is no part of the public API, and may change in any release.
import "./index.ts";

export { isPlainObject, nearest, type Option, show, type Type } from "@kindling/dispatch";
export { sameNumbers, sizeOf } from "@kindling/graph";
export { requireFinite } from "./autograd/anomaly.ts";
export { strayParameters } from "./autograd/backward.ts";
export { stateFields, stateMoved } from "./core/children.ts";
export { nextMacrotask } from "./core/collector.ts";
export { context, type Layer, within, withModuleCall } from "./core/context.ts";
export { disposeWhenReplaced, registerDevice, useDevice } from "./core/devices.ts";
export { DTYPES, isFloat, isHalf } from "./core/dtype.ts";
export { withDeepStack } from "./core/errors.ts";
export { onRollback } from "./core/journal.ts";
export { settingChanged } from "./core/trace.ts";
export { atomically, Transaction } from "./execution/transaction.ts";
export { allocate, writeElements } from "./host/upload.ts";
export { recur } from "./ops/layers/recurrent/recur.ts";
export * from "./ops/layers/recurrent/recurrences.ts";
export { declaredOps } from "./ops/op.ts";
export { type Checked, check, checkOptions, type Rule, type Rules } from "./options/check.ts";
export { fixOptions } from "./options/fix.ts";
export * as is from "./options/is.ts";
export { elementBytes } from "./primitives/quantize.ts";
export { GOLDEN_RATIO, lastManualSeed, scrambleNumber, takeStream } from "./random/generator.ts";
export { convertState } from "./state/convert.ts";
export { addHook } from "./state/hooks.ts";
export { setSource, sourceOf } from "./state/roles.ts";
export { moveState, walkState } from "./state/walk.ts";
