import { EarlyStopping } from "./callbacks/early-stopping.ts";
import { ModelCheckpoint } from "./callbacks/model-checkpoint.ts";
import { ModelSummary } from "./callbacks/model-summary.ts";
import { ProgressBar } from "./callbacks/progress-bar.ts";
import { Timer } from "./callbacks/timer.ts";
import type { Callback } from "./hooks/callback.ts";
import type { TrainingModule } from "./hooks/module.ts";
import type { TrainerSettings } from "./options.ts";

type CallbackClass = abstract new (...args: never[]) => Callback;

/** The callbacks that a trainer adds, unless it is given one of the same class. */
export function defaultCallbacks(settings: TrainerSettings): Callback[] {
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
export function callbacksFor(
  settings: TrainerSettings,
  defaults: readonly Callback[],
  module?: TrainingModule,
): readonly Callback[] {
  const given = [...settings.callbacks, ...[module?.configureCallbacks?.() ?? []].flat()];
  const isReplaced = ({ constructor: type }: Callback): boolean => given.some((callback) => callback instanceof type);
  const saves = (callback: Callback): boolean => callback instanceof ModelCheckpoint;
  const all = [...given, ...defaults.filter((callback) => !isReplaced(callback))]
    .filter((callback) => !(settings.fastDevRun && (saves(callback) || callback instanceof EarlyStopping)))
    .sort((a, b) => Number(saves(a)) - Number(saves(b)));
  // Users see this list, and nothing would call one that they added to it.
  return Object.freeze(all);
}
