/** Runs `work`, and opens the message of any error from it with `context`. */
export async function explaining<R>(context: string, work: () => R | Promise<R>): Promise<R> {
  try {
    return await work();
  } catch (cause) {
    throw new Error(`${context}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

export function wholeNumber(name: string, value: number, least: number, most = Number.MAX_SAFE_INTEGER): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new RangeError(
    `${name} must be a whole number ${range}, not ${typeof value === "string" ? quote(value) : value}`,
  );
}

/** `rest` is what is left of an options object once the known options are taken out. */
export function refuseUnknown(caller: string, rest: object): void {
  for (const key in rest) throw new TypeError(`${caller}: unknown option ${quote(key)}`);
}

/** Text from a user, short enough for a message and on one line. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
