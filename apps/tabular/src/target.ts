import type { data } from "kindling";
import { categoryOf, type Scale, tally } from "./features.ts";

const MAX_CLASSES = 1000;
/** Numbers with more values than this are quantities rather than classes. */
const MAX_NUMERIC_CLASSES = 10;

export type Task = "classify" | "regress";

/** The column to predict: one of its classes, or a number that the network learns standardised. */
export type Target = { readonly column: string } & (Scale | { readonly classes: readonly string[] });

export function guessTask(table: data.Table, column: string): Task {
  const values = new Set(table.text(column, { missing: "" }).filter((cell) => cell !== ""));
  return table.isNumeric(column) && values.size > MAX_NUMERIC_CLASSES ? "regress" : "classify";
}

/** NaN where there is none. */
export function quantitiesOf(table: data.Table, column: string): Float64Array {
  try {
    return table.numbers(column, { missing: Number.NaN });
  } catch (cause) {
    const problem = (cause as Error).message.replace(/\.?$/, ".");
    throw new Error(`${problem} If the target holds classes, give --task classify.`, { cause });
  }
}

/** 1 and 1.0 are one class. */
function classOf(cell: string): string {
  return categoryOf(cell).replace(/^(-?\d+)[.,]0{1,2}$/, "$1");
}

/** The classes, each in its usual spelling, and an index into them for each cell; -1 for an empty one. */
export function findClasses(column: string, cells: readonly string[]): { classes: string[]; labels: number[] } {
  const classes: string[] = [];
  const labelOf = new Map<string, number>();
  for (const [spelling] of tally(cells.filter((cell) => cell !== ""))) {
    const label = labelOf.get(classOf(spelling));
    if (label === undefined) labelOf.set(classOf(spelling), classes.push(spelling) - 1);
    else console.error(`Reading the class ${JSON.stringify(spelling)} as ${JSON.stringify(classes[label])}`);
  }
  if (classes.length < 2 || classes.length > MAX_CLASSES) {
    const fix = "Choose another --target, or give --task regress if it holds quantities";
    throw new Error(
      `${JSON.stringify(column)} has ${classes.length} classes; a target needs 2 to ${MAX_CLASSES}. ${fix}.`,
    );
  }
  return { classes, labels: cells.map((cell) => labelOf.get(classOf(cell)) ?? -1) };
}
