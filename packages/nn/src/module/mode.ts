import { onRollback } from "@kindling/tensor/internal";
import type { Module } from "./module.ts";
import { currentCall, pathsUnder } from "./running.ts";

interface Mode {
  readonly training: boolean;
  /** When it was set, among all the modes that were. */
  readonly time: number;
}

const INITIAL: Mode = { training: true, time: 0 };
const modes = new WeakMap<Module, Mode>();
let clock = 0;

export function setTraining(module: Module, training: boolean): void {
  const [before, after] = [modeOf(module), { training, time: ++clock }];
  modes.set(module, after);
  onRollback(() => modeOf(module) === after && modes.set(module, before));
}

/**
 * `eval()` cannot reach a module in a `#private` field or a closure. So while such a module runs inside one that is
 * in eval mode, it is as if `eval()` had reached it: it trains only if it was told to since.
 */
export function isTraining(module: Module): boolean {
  if (!modeOf(module).training) return false;
  let call = currentCall();
  while (call && call.module !== module) call = call.caller;
  // From the module outwards, up to the first caller that is in eval mode.
  const inner: Module[] = [];
  for (; call && modeOf(call.module).training; call = call.caller) inner.push(call.module);
  if (!call) return true;
  const { time } = modeOf(call.module);
  if (inner.some((each) => modeOf(each).time > time)) return true;
  for (; call; call = call.caller) {
    const reachable = pathsUnder(call.module);
    if (inner.some((each) => reachable.has(each))) return true;
  }
  return false;
}

function modeOf(module: Module): Mode {
  return modes.get(module) ?? INITIAL;
}
