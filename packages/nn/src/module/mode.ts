import type { Module } from "./module.ts";
import { pathsUnder, runningModules } from "./running.ts";

interface Mode {
  readonly training: boolean;
  /** When it was set, among all the modes that were. */
  readonly time: number;
}

const INITIAL: Mode = { training: true, time: 0 };
const modes = new WeakMap<Module, Mode>();
let clock = 0;

export function setTraining(module: Module, training: boolean): void {
  modes.set(module, { training, time: ++clock });
}

/**
 * `eval()` cannot reach a module in a `#private` field or a closure. So while such a module runs inside one that is
 * in eval mode, it is as if `eval()` had reached it: it trains only if it was told to since.
 */
export function isTraining(module: Module): boolean {
  if (!modeOf(module).training) return false;
  const depth = runningModules.lastIndexOf(module);
  const inEval = runningModules.findLastIndex((caller, at) => at < depth && !modeOf(caller).training);
  if (inEval < 0) return true;
  const outer = runningModules.slice(0, inEval + 1);
  const { time } = modeOf(outer[inEval]);
  const trainsOnPurpose = (inner: Module): boolean =>
    modeOf(inner).time > time || outer.some((caller) => pathsUnder(caller).has(inner));
  return runningModules.slice(inEval + 1, depth + 1).some(trainsOnPurpose);
}

function modeOf(module: Module): Mode {
  return modes.get(module) ?? INITIAL;
}
