// What Kindling's own packages need of this one. It is no part of the public API, and may change in any release.
import "./index.ts";

export { isPlainObject, nearest, type Option, show, type Type } from "@kindling/dispatch";
export { strayParameters } from "./autograd/backward.ts";
export { nextMacrotask } from "./core/collector.ts";
export { type Layer, withLayer } from "./core/context.ts";
export { registerDevice, useDevice } from "./execution/devices.ts";
export { type Checked, check, checkOptions, type Rule, type Rules } from "./options/check.ts";
export * as is from "./options/is.ts";
export { lastManualSeed, takeStream } from "./random/generator.ts";
export { stateFields, stateMoved } from "./state/children.ts";
export { moveState, walkState } from "./state/walk.ts";
