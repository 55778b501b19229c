import { noGrad } from "@kindling/tensor";
import { withSettings } from "@kindling/tensor/internal";
import { Module } from "./module.ts";

/** Runs the synchronous `fn` in eval mode and without gradients, and puts the modes back. `modules` is `root.modules()`. */
export function evaluating<R>(modules: readonly Module[], fn: () => R): R {
  const modes = modules.map(({ training }) => training);
  if (!modes.includes(true)) return noGrad(fn);
  // `eval()` walks the tree again at each level, so it is called only for those who have overridden it.
  const base = Module.prototype;
  const root = modules.some(({ train, eval: own }) => train !== base.train || own !== base.eval) ? modules[0] : null;
  const setTo = (wanted: readonly boolean[]): void => {
    for (const [i, module] of modules.entries()) if (module.training !== wanted[i]) module.training = wanted[i];
  };
  const enter = (): unknown => root?.eval() ?? setTo(modes.map(() => false));
  const leave = (): void => {
    root?.train(modes[0]);
    setTo(modes);
  };
  return withSettings(enter, leave, () => noGrad(fn));
}
