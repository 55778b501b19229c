export const EXTENSION = ".ckpt";

export const PLACEHOLDER = /\{([^{}:]+)(?::([^{}]*))?\}/g;

/** A placeholder may have a slash, as the name of a logged value does. */
export function isFileName(name: unknown): boolean {
  return typeof name === "string" && name !== "" && !/[/\\]/.test(name.replace(PLACEHOLDER, ""));
}

/** Python's `.2f`, `.1e` and `04d`. */
export function formatted(value: number, spec: string): string {
  const [, width = "0", digits, type] = /^(\d+)?(?:\.(\d+))?([dfe])?$/.exec(spec) ?? [];
  const places = Number(digits ?? (type === "d" ? 0 : 6));
  const number = type === "e" ? value.toExponential(places) : type || digits ? value.toFixed(places) : String(value);
  return number.padStart(Number(width), "0");
}

/** A name from a checkpoint may be deleted later, so it must not lead out of the folder. */
export function isCheckpointName(name: string): boolean {
  return name.endsWith(EXTENSION) && !/[/\\]/.test(name);
}
