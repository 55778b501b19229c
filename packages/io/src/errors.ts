/** Runs `work`, and opens the message of any error from it with `context`. */
export async function explaining<R>(context: string, work: () => Promise<R>): Promise<R> {
  try {
    return await work();
  } catch (error) {
    throw inContext(context, error);
  }
}

export function explainingSync<R>(context: string, work: () => R): R {
  try {
    return work();
  } catch (error) {
    throw inContext(context, error);
  }
}

/** A sound array that no tensor can hold, as opposed to a damaged one. */
export class UnsupportedArray extends Error {}

/** A value from a file, short enough for a message and on one line. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > 100 ? `${text.slice(0, 100)}…` : text;
}

function inContext(context: string, cause: unknown): Error {
  return new Error(`${context}: ${cause instanceof Error ? cause.message : cause}`, { cause });
}
