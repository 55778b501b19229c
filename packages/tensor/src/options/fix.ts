import { isPlainObject } from "@kindling/dispatch";

type Options = Readonly<Record<string, unknown>>;

const fixed = new WeakMap<object, Options[]>();

/**
 * Lets the options that `owner` was made with be read as its properties, and makes changing one throw, where plain
 * JavaScript would add a property that nothing reads. Members of the same name stay as they are.
 */
export function fixOptions(
  owner: object,
  options: object,
  names: object = options,
  instead = "It is an argument of the constructor: make a new one.",
): void {
  fixed.set(owner, [...(fixed.get(owner) ?? []), options as Options]);
  for (const name in names) {
    if (name in owner) continue;
    Object.defineProperty(isPlainObject(owner) ? owner : Object.getPrototypeOf(owner), name, {
      get(): unknown {
        return fixed.get(this)?.find((each) => name in each)?.[name];
      },
      set(value: unknown): void {
        if (value === this[name]) return;
        throw new TypeError(`${this.constructor.name}: changing ${name} in this way would have no effect. ${instead}`);
      },
    });
  }
}
