type Options = Readonly<Record<string, unknown>>;

const fixed = new WeakMap<object, Options>();

/**
 * Lets the options that `owner` was made with be read as its properties, and makes changing one throw, where plain
 * JavaScript would add a property that nothing reads. Members of the same name stay as they are.
 */
export function fixOptions(
  owner: object,
  options: object,
  names: object = options,
  instead = "It is an option of the constructor: make a new one.",
): void {
  fixed.set(owner, options as Options);
  for (const name in names) {
    if (name in owner) continue;
    Object.defineProperty(Object.getPrototypeOf(owner), name, {
      get(): unknown {
        return fixed.get(this)?.[name];
      },
      set(value: unknown): void {
        if (value === this[name]) return;
        throw new TypeError(`${this.constructor.name}: changing ${name} in this way would have no effect. ${instead}`);
      },
    });
  }
}
