import { check, is } from "@kindling/tensor/internal";

/** Runs `work`, and opens the message of any error from it with `context`. */
export async function explaining<R>(context: string, work: () => R | Promise<R>): Promise<R> {
  try {
    return await work();
  } catch (cause) {
    throw new Error(`${context}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

/** For a value that is checked for each sample, where making the type each time would be slow. */
export function wholeNumber(name: string, value: number, least: number, most = Infinity): number {
  return Number.isSafeInteger(value) && value >= least && value <= most
    ? value
    : check("", name, value, is.whole(least, most));
}

/** Text from a user, short enough for a message and on one line. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
