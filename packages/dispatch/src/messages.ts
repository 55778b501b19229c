import { classOf, showKey } from "./keys.ts";

const SHOWN_ITEMS = 8;
const SHOWN_CHARACTERS = 60;

/** True for `{...}` and `Object.create(null)`, from any realm. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** A short picture of any value, however large or circular. */
export function show(value: unknown, depth = 2): string {
  if (typeof value === "string") return JSON.stringify(clip(value));
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  const items = <T>(all: readonly T[], showItem: (item: T) => string): string => {
    const shown = Array.from(all.slice(0, depth ? SHOWN_ITEMS : 0), showItem);
    return (shown.length < all.length ? [...shown, "..."] : shown).join(", ");
  };
  if (Array.isArray(value)) return `[${items(value, (item) => show(item, depth - 1))}]`;
  if (isPlainObject(value))
    return `{${items(Object.keys(value), (key) => `${clip(key)}: ${show(value[key], depth - 1)}`)}}`;
  return `an instance of ${showKey(classOf(value))}`;
}

/** The complaint about an option that is not among the `known` ones. */
export function unknownOption(name: string, known: readonly string[]): string {
  const guess = nearest(name, known);
  return `unknown option ${show(name)}.${guess ? ` Did you mean "${guess}"?` : ""} The options are ${known.join(", ") || "none"}`;
}

/** The candidate that `word` most likely misspells, if any is close. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = clip(word).toLowerCase();
  let best: string | undefined;
  let limit = Math.max(2, typed.length / 2);
  for (const candidate of candidates) {
    const distance = editDistance(typed, candidate.toLowerCase());
    if (distance <= limit) [best, limit] = [candidate, distance - 1];
  }
  return best;
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let line = 0; line < from.length; line++) {
    const row = [line + 1];
    for (let column = 0; column < to.length; column++) {
      row.push(Math.min(row[column] + 1, above[column + 1] + 1, above[column] + (from[line] === to[column] ? 0 : 1)));
    }
    above = row;
  }
  return above[to.length];
}

function clip(text: string): string {
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}...` : text;
}
