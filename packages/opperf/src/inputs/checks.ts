import { nearest, show } from "@kindling/tensor/internal";

/** The error for a word that is not among the `known` ones, with the nearest of them. */
export function unknown(kind: string, word: unknown, known: readonly string[], advice = ""): TypeError {
  const guess = nearest(String(word), known);
  return new TypeError(`unknown ${kind} ${show(word)}${guess ? `; did you mean "${guess}"?` : "."}${advice}`);
}

export function oneOf<Word extends string>(kind: string, word: unknown, known: readonly Word[]): Word {
  if (known.includes(word as Word)) return word as Word;
  throw unknown(kind, word, known, ` The choices are ${known.join(", ")}.`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
