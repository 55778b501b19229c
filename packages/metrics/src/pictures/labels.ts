import { type Checked, checkOptions, is, type Rule } from "@kindling/tensor/internal";
import { times } from "../core/numbers.ts";
import { someOf } from "../core/options.ts";

export interface LabelsOption {
  /** The name of each class; by default its index. */
  readonly labels?: readonly string[];
}

export type ReadonlyMatrix = readonly (readonly number[])[];

/** The options of a picture of `count` classes, with its labels made printable. */
export function pictureOptions<Table extends Record<string, Rule>>(
  options: unknown,
  count: number,
  rules: Table,
): Checked<Table> & { labels: string[] } {
  const names = is.that<string[]>(`${count} strings, one for each class`, (x) =>
    is.listOf(is.string, count).accepts(x),
  );
  const checked = checkOptions("", options, { labels: names.default(times(count, String)), ...rules });
  return { ...checked, labels: (checked.labels as string[]).map(printable) };
}

/** Control characters, which could break a line or steer a terminal, are spelt out. */
export function printable(text: string): string {
  const unsafe = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}\ufffe\uffff]/gu;
  return text.replace(unsafe, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function assertSquare(matrix: ReadonlyMatrix): void {
  if (!someOf(is.listOf(is.finite, matrix?.length)).accepts(matrix))
    throw new TypeError("expected a square matrix of numbers, as `await metric.compute()` gives");
}

/** Counts as they are; a normalised matrix to two decimals. */
export function cellFormat(matrix: ReadonlyMatrix): (value: number) => string {
  const digits = matrix.every((row) => row.every(Number.isInteger)) ? 0 : 2;
  return (value: number): string => value.toFixed(digits);
}
