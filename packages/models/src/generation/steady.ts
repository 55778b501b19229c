import type { Module } from "@kindling/nn";

/** The `forward`s that are Kindling's own. A user's may follow a variable, which a replay would not see change. */
const steady = new WeakSet<object>();

/** Vouches that these modules, with the `forward` that they have now, do the same for every token. */
export function markSteady(modules: readonly Module[]): void {
  for (const module of modules) steady.add(codeOf(module));
}

export function isSteady(module: Module): boolean {
  return steady.has(codeOf(module));
}

function codeOf(module: Module): object {
  return Reflect.get(module, "forward") ?? module;
}
