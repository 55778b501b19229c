import { checkOptions, is, isPlainObject } from "@kindling/tensor/internal";
import { wholeNumber } from "../checks.ts";
import { type BuiltInDataset, fromFunction } from "./dataset.ts";

/** Fields of whole numbers, each with one for every token, such as `{ inputIds, labels }`. */
export type Sequence<Name extends string> = Readonly<Record<Name, ArrayLike<number>>>;

/** `segmentIds` counts a row's sequences from 1, and is 0 on padding. `positionIds` starts at 0 in each. */
export type PackedRow<Name extends string> = Record<Name | "segmentIds" | "positionIds", Int32Array>;

export interface PackOptions<Name extends string> {
  /** What fills each field after a row's last sequence: by default -100 for `labels`, and 0 for the others. */
  readonly padding?: Partial<Record<Name, number>>;
}

const IGNORED_LABEL = -100;

/**
 * Puts whole sequences side by side in as few rows of `rowLength` as it can. In a field named `labels` the first of each
 * sequence becomes -100, so that a language model does not learn it from the one before. The rows depend on the
 * lengths alone, so a loader shuffles, shards and resumes them like any other dataset.
 */
export function pack<Name extends string>(
  sequences: readonly Sequence<Name>[],
  rowLength: number,
  options?: PackOptions<NoInfer<Name>>,
): BuiltInDataset<PackedRow<Name>> {
  wholeNumber("pack: rowLength", rowLength, 1, 2 ** 24);
  if (!Array.isArray(sequences) || sequences.some((sequence) => !isPlainObject(sequence))) {
    throw new TypeError("pack: expected an array of objects, such as { inputIds, labels }");
  }
  const names = Object.keys(sequences[0] ?? {}) as Name[];
  const taken = names.find((name) => name === "segmentIds" || name === "positionIds");
  if (taken) throw new TypeError(`pack: it makes the field ${taken} itself. Leave it out.`);
  const { padding } = checkOptions("pack", options, { padding: is.anything.default({}) });
  const rules = names.map((name) => [name, is.integer.default(name === "labels" ? IGNORED_LABEL : 0)]);
  const fills = checkOptions("pack: padding", padding as object, Object.fromEntries(rules)) as Record<Name, number>;
  const lengths = sequences.map((sequence, index) => checkedLength(sequence, index, names, rowLength));
  const rows = fillRows(lengths, rowLength);

  return fromFunction(rows.length, (index) => {
    const fields = [...names, "segmentIds", "positionIds"].map((name) => [name, new Int32Array(rowLength)]);
    const row: PackedRow<Name> = Object.fromEntries(fields);
    let start = 0;
    for (const [segment, member] of rows[index].entries()) {
      for (const name of names) row[name].set(sequences[member][name], start);
      if ("labels" in row) (row.labels as Int32Array)[start] = IGNORED_LABEL;
      for (let position = 0; position < lengths[member]; position++, start++) {
        row.segmentIds[start] = segment + 1;
        row.positionIds[start] = position;
      }
    }
    for (const name of names) row[name].fill(fills[name], start);
    return row;
  });
}

function checkedLength(sequence: Sequence<string>, index: number, names: readonly string[], rowLength: number): number {
  const length = sequence[names[0]]?.length;
  const isTokens = (name: string): boolean =>
    sequence[name]?.length === length && Array.prototype.every.call(sequence[name], (value) => value === (value | 0));
  if (length === undefined || Object.keys(sequence).length !== names.length || !names.every(isTokens)) {
    throw new TypeError(
      `pack: sequence ${index} must have { ${names.join(", ")} }: equally long lists of int32 numbers`,
    );
  }
  if (length <= rowLength) return length;
  throw new RangeError(`pack: sequence ${index} has ${length} tokens, and a row ${rowLength}. Cut or split it first.`);
}

/** First fit, longest first: each row takes the longest sequence that still fits, until none does. */
function fillRows(lengths: readonly number[], rowLength: number): number[][] {
  const waiting: number[][] = [];
  for (let index = lengths.length - 1; index >= 0; index--) {
    waiting[lengths[index]] ??= [];
    waiting[lengths[index]].push(index);
  }
  // For a length that has run out, a shorter one to try. Following and shortening these keeps the time linear.
  const shorter = Int32Array.from({ length: rowLength + 1 }, (_, length) => length - 1);
  const longestUpTo = (room: number): number => {
    const tried: number[] = [];
    let length = room;
    for (; length > 0 && !waiting[length]?.length; length = shorter[length]) tried.push(length);
    for (const each of tried) shorter[each] = length;
    return length;
  };
  const rows: number[][] = [];
  while (longestUpTo(rowLength) > 0) {
    const row: number[] = [];
    for (let room = rowLength, length = longestUpTo(room); length > 0; room -= length, length = longestUpTo(room)) {
      row.push(waiting[length].pop() as number);
    }
    rows.push(row);
  }
  return rows;
}
