import { closest } from "fastest-levenshtein";

/** Longer words are cut, as comparing them with every known one would take long and tell nothing. */
const LONGEST_WORD = 80;

/** The error for a word that is not among the `known` ones, with the nearest of them. */
export function unknown(kind: string, word: unknown, known: readonly string[]): TypeError {
  const shown = String(word).slice(0, LONGEST_WORD);
  const folded = known.map((each) => each.toLowerCase());
  const nearest = known[folded.indexOf(closest(shown.toLowerCase(), folded))];
  return new TypeError(`unknown ${kind} ${JSON.stringify(shown)}${nearest ? `; did you mean "${nearest}"?` : ""}`);
}

export function oneOf<Word extends string>(kind: string, word: unknown, known: readonly Word[]): Word {
  const found = known.find((each) => each === word);
  if (found !== undefined) return found;
  throw new TypeError(`${unknown(kind, word, known).message} The choices are ${known.join(", ")}.`);
}

export function assertKnownKeys(kind: string, object: object, known: readonly string[]): void {
  for (const key of Object.keys(object)) if (!known.includes(key)) throw unknown(kind, key, known);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
