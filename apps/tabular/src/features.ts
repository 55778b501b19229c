import type { data } from "kindling";

const MAX_CATEGORIES = 100;

export interface Scale {
  readonly mean: number;
  readonly deviation: number;
}

/** A standardised number, and a flag for a missing one if training saw any and so could learn what that means. */
interface Numbers extends Scale {
  readonly flagsMissing: boolean;
}

/** How a column becomes inputs: as numbers, or as one flag for each category. */
export type Feature = { readonly column: string } & (Numbers | { readonly categories: readonly string[] });

/** The same for spellings that differ in case, spacing, width or a last full stop. A lone letter keeps its case. */
export function categoryOf(cell: string): string {
  return cell.length === 1
    ? cell
    : cell
        .normalize("NFKC")
        .toLowerCase()
        .replace(/\s+/g, " ")
        .replace(/(?<=\p{L})\.$/u, "");
}

export function scaleOf(values: readonly number[]): Scale {
  const mean = values.reduce((sum, value) => sum + value / values.length, 0);
  const deviation = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2 / values.length, 0));
  // What rounding leaves of a constant column must not be blown up.
  return { mean, deviation: deviation > 1e-12 * Math.abs(mean) ? deviation : 1 };
}

/** Each distinct value with how often it occurs, the most frequent first. */
export function tally(values: readonly string[]): [value: string, count: number][] {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a);
}

/** Looks only at `rows`, so that nothing leaks from the others. */
export function fitNumbers(table: data.Table, column: string, rows: readonly number[]): Feature {
  const values = table.numbers(column, { missing: Number.NaN });
  const present = rows.map((row) => values[row]).filter(Number.isFinite);
  return { column, ...scaleOf(present), flagsMissing: present.length < rows.length };
}

/** Null for what is constant or rarely repeats: names, dates, notes. */
export function fitCategories(table: data.Table, column: string, rows: readonly number[]): Feature | null {
  const cells = table.text(column, { missing: "" });
  const counts = tally(rows.map((row) => categoryOf(cells[row])));
  const common = counts.filter(([, count]) => count > 1).slice(0, MAX_CATEGORIES);
  const covered = common.reduce((sum, [, count]) => sum + count, 0);
  return counts.length > 1 && covered >= rows.length / 2 ? { column, categories: common.map(([name]) => name) } : null;
}

export function inputCount(features: readonly Feature[]): number {
  return features.reduce((count, feature) => count + ("categories" in feature ? feature.categories.length : 2), 0);
}

/** Makes a row's inputs on demand, since one flag for each category of every row could fill the memory. */
export function encoder(table: data.Table, features: readonly Feature[]): (row: number) => Float32Array {
  let width = 0;
  const writers = features.map((feature) => {
    const writer = columnWriter(table, feature, width);
    width += inputCount([feature]);
    return writer;
  });
  return (row: number): Float32Array => {
    const inputs = new Float32Array(width);
    for (const write of writers) write(inputs, row);
    return inputs;
  };
}

function columnWriter(table: data.Table, feature: Feature, at: number): (inputs: Float32Array, row: number) => void {
  const note = (count: number, what: string): void => {
    if (count > 0) console.error(`${JSON.stringify(feature.column)}: ${count} of ${table.length} values are ${what}`);
  };
  if ("categories" in feature) {
    const slotOf = new Map(feature.categories.map((name, slot) => [name, at + slot]));
    const slots = table.text(feature.column, { missing: "" }).map((cell) => slotOf.get(categoryOf(cell)) ?? -1);
    note(slots.filter((slot) => slot < 0).length, "rare or new, and count as no category");
    return (inputs: Float32Array, row: number): void => {
      if (slots[row] >= 0) inputs[slots[row]] = 1;
    };
  }
  const values = table.numbers(feature.column, { missing: Number.NaN });
  note(values.filter(Number.isNaN).length, "missing, and count as the mean");
  return (inputs: Float32Array, row: number): void => {
    if (!Number.isNaN(values[row])) inputs[at] = (values[row] - feature.mean) / feature.deviation;
    else if (feature.flagsMissing) inputs[at + 1] = 1;
  };
}
