import { settingChanged } from "../core/trace.ts";

/** Adds a hook in a box, so that the same function can be added twice and removed once. */
export function addHook<Hook>(hooks: Set<{ hook: Hook }>, hook: Hook): { remove(): void } {
  const box = { hook };
  hooks.add(box);
  settingChanged();
  return {
    remove(): void {
      if (hooks.delete(box)) settingChanged();
    },
  };
}
