import type { Callback } from "../hooks/callback.ts";
import type { TrainingModule } from "../module.ts";
import type { Settings } from "../options/trainer-options.ts";
import { EarlyStopping } from "./early-stopping.ts";
import { ModelCheckpoint } from "./model-checkpoint.ts";
import { ModelSummary } from "./model-summary.ts";
import { ProgressBar } from "./progress-bar.ts";
import { Timer } from "./timer.ts";

type CallbackClass = abstract new (...args: never[]) => Callback;

/** The callbacks that a trainer adds, unless it is given one of the same class. */
export function defaultCallbacks(settings: Settings): Callback[] {
  const { maxTime, callbacks, enableCheckpointing, enableProgressBar, enableModelSummary } = settings;
  const contradicts = (enabled: boolean, type: CallbackClass, message: string): void => {
    if (!enabled && callbacks.some((callback) => callback instanceof type)) throw new Error(`Trainer: ${message}`);
  };
  contradicts(enableCheckpointing, ModelCheckpoint, "there is a ModelCheckpoint, but enableCheckpointing is false");
  contradicts(enableProgressBar, ProgressBar, "there is a ProgressBar, but enableProgressBar is false");
  contradicts(!maxTime, Timer, "give either maxTime or a Timer");
  return [
    ...(enableModelSummary ? [new ModelSummary()] : []),
    ...(enableProgressBar ? [new ProgressBar()] : []),
    ...(maxTime ? [new Timer({ duration: maxTime })] : []),
    ...(enableCheckpointing ? [new ModelCheckpoint()] : []),
  ];
}

/** All the callbacks of a run, with checkpoints last, so that they record what the others did. */
export function callbacksFor(settings: Settings, defaults: readonly Callback[], module?: TrainingModule): Callback[] {
  if (settings.isTrial) return [...settings.callbacks];
  const given = [...settings.callbacks, ...[module?.configureCallbacks?.() ?? []].flat()];
  const isReplaced = ({ constructor: type }: Callback): boolean => given.some((callback) => callback instanceof type);
  const saves = (callback: Callback): boolean => callback instanceof ModelCheckpoint;
  return [...given, ...defaults.filter((callback) => !isReplaced(callback))]
    .filter((callback) => !(settings.fastDevRun && (saves(callback) || callback instanceof EarlyStopping)))
    .sort((a, b) => Number(saves(a)) - Number(saves(b)));
}
