import type { Module } from "@kindling/nn";

/** The modules that evaluations hold in eval mode: how many do, and the mode to go back to after the last. */
const held = new WeakMap<Module, { holders: number; training: boolean }>();

/** Puts a module in eval mode, until this and every other holder have called the function that they got. */
export function holdInEvalMode(module: Module): () => void {
  const modules = module.modules();
  const holds = modules.map((each) => held.get(each) ?? { holders: 0, training: each.training });
  for (const [index, hold] of holds.entries()) {
    hold.holders++;
    held.set(modules[index], hold);
  }
  module.eval();
  return (): void => {
    for (const [index, hold] of holds.entries()) if (--hold.holders === 0) held.delete(modules[index]);
    const modes = holds.map(({ holders, training }) => holders === 0 && training);
    applyModes(modules, modes);
  };
}

export function isHeldInEvalMode(module: Module): boolean {
  return held.has(module);
}

/** The names of the modules that are in eval mode by the user's choice. */
export function modulesInEvalMode(module: Module): string[] {
  return module.namedModules().flatMap(([name, each]) => ((held.get(each) ?? each).training ? [] : [name]));
}

export function setModes(module: Module, inEvalMode: readonly string[]): void {
  const names = new Set(inEvalMode);
  const modes = module.namedModules().map(([name]) => !names.has(name));
  applyModes(module.modules(), modes);
}

function applyModes(modules: readonly Module[], modes: readonly boolean[]): void {
  // Through `train` first, which a module may override.
  modules[0].train(modes[0]);
  for (const [index, each] of modules.entries()) each.training = modes[index];
}
