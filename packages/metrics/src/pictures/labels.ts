import { times } from "../core/numbers.ts";
import { listOf, type Rule, rule } from "../core/options.ts";

export interface LabelsOption {
  /** The name of each class; by default its index. */
  readonly labels?: readonly string[];
}

export type ReadonlyMatrix = readonly (readonly number[])[];

/** Names for `count` classes. Control characters, which could break a line or steer a terminal, are spelt out. */
export function labelsRule(count: number): Rule<string[]> {
  const isNames = (names: readonly string[]): boolean =>
    listOf((name) => typeof name === "string")(names) && names.length === count;
  const check = rule(`${count} strings, one for each class`, isNames, times(count, String));
  return (value: unknown, name: string): string[] => check(value, name).map(printable);
}

export function printable(text: string): string {
  const unsafe = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufffe\uffff]/gu;
  return text.replace(unsafe, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function assertSquare(matrix: ReadonlyMatrix): void {
  const isRow = (row: readonly number[]): boolean => listOf(Number.isFinite)(row) && row.length === matrix.length;
  if (!listOf(isRow)(matrix))
    throw new TypeError("expected a square matrix of numbers, as `await metric.compute()` gives");
}

/** Counts as they are; a normalised matrix to two decimals. */
export function cellFormat(matrix: ReadonlyMatrix): (value: number) => string {
  const digits = matrix.every((row) => row.every(Number.isInteger)) ? 0 : 2;
  return (value: number): string => value.toFixed(digits);
}
