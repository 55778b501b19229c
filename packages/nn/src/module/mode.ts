import { onRollback, settingChanged } from "@kindling/tensor/internal";
import { nameOf } from "../checks.ts";
import type { Module } from "./module.ts";
import { awaiting, currentCall, layerError, pathsUnder } from "./running.ts";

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
  if (training !== before.training) settingChanged();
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
  if (!call) {
    if (inner.length > 0 && !inner.some((each) => modes.has(each))) assertStandsAlone(inner[inner.length - 1]);
    return true;
  }
  const { time } = modeOf(call.module);
  if (inner.some((each) => modeOf(each).time > time)) return true;
  for (; call; call = call.caller) {
    const reachable = pathsUnder(call.module);
    if (inner.some((each) => reachable.has(each))) return true;
  }
  return false;
}

/**
 * After an `await`, nothing tells whose method is running. So a module that was never given a mode, and never ran by
 * itself, may be hidden in one that is awaiting.
 */
function assertStandsAlone(module: Module): void {
  if (awaiting.length === 0) modes.set(module, INITIAL);
  const holder = awaiting.find((each) => !modeOf(each).training && !pathsUnder(each).has(module));
  if (!holder) return;
  throw layerError(
    module,
    `it is in training mode while an async method of ${nameOf(holder)} is under way in eval mode. After an await, eval() ` +
      "holds only for modules in ordinary fields. Keep it in one, or call eval() or train() on it yourself.",
  );
}

function modeOf(module: Module): Mode {
  return modes.get(module) ?? INITIAL;
}
