import type { data } from "kindling";

const MAX_CATEGORIES = 100;
const DAY = 86_400_000;
const PERIODS = { "the season": 365.2425 * DAY, "the weekday": 7 * DAY, "the hour": DAY };

type Cycle = keyof typeof PERIODS;

export interface Scale {
  readonly mean: number;
  readonly deviation: number;
}

interface Source {
  readonly column: string;
  readonly missingValues?: readonly string[];
}

/** A standardised number, and a flag for a missing one if training saw any and so could learn what that means. */
interface Numbers extends Source, Scale {
  readonly flagsMissing: boolean;
  /** Only for dates, whose number is the time. Each cycle adds two inputs, a point on a circle. */
  readonly cycles?: readonly Cycle[];
  readonly dateOrder?: data.DateOrder;
}

/** One flag for each category. */
interface Categories extends Source {
  readonly categories: readonly string[];
}

/** How a column becomes inputs. */
export type Feature = Numbers | Categories;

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
export function fitNumbers(
  table: data.Table,
  column: string,
  rows: readonly number[],
  missingValues: string[] = [],
): Numbers {
  return { column, missingValues, ...fitScale(table.numbers(column, { missing: Number.NaN, missingValues }), rows) };
}

/** Keeps the cycles along which `rows` differ, since the network can learn nothing of the others. */
export function fitDates(table: data.Table, column: string, rows: readonly number[], missingValues: string[]): Numbers {
  const times = table.dates(column, { missing: Number.NaN, missingValues });
  const present = rows.map((row) => times[row]).filter(Number.isFinite);
  const cycles = (Object.keys(PERIODS) as Cycle[]).filter((cycle) =>
    present.some((time) => Math.cos(angleOf(time - present[0], cycle)) < 0.999),
  );
  return { column, missingValues, ...fitScale(times, rows), cycles, dateOrder: table.dateOrder(column) };
}

function fitScale(values: Float64Array, rows: readonly number[]): Scale & { flagsMissing: boolean } {
  const present = rows.map((row) => values[row]).filter(Number.isFinite);
  return { ...scaleOf(present), flagsMissing: present.length < rows.length };
}

function angleOf(time: number, cycle: Cycle): number {
  return (2 * Math.PI * (time % PERIODS[cycle])) / PERIODS[cycle];
}

/** Null for what is constant or rarely repeats: names, codes, notes. */
export function fitCategories(table: data.Table, column: string, rows: readonly number[]): Categories | null {
  const cells = table.text(column, { missing: "" });
  const counts = tally(rows.map((row) => categoryOf(cells[row])));
  const common = counts.filter(([, count]) => count > 1).slice(0, MAX_CATEGORIES);
  const covered = common.reduce((sum, [, count]) => sum + count, 0);
  return counts.length > 1 && covered >= rows.length / 2 ? { column, categories: common.map(([name]) => name) } : null;
}

export function inputCount(features: readonly Feature[]): number {
  const widthOf = (feature: Feature): number =>
    "categories" in feature ? feature.categories.length : 2 + 2 * (feature.cycles?.length ?? 0);
  return features.reduce((count, feature) => count + widthOf(feature), 0);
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
  const { column, missingValues } = feature;
  const note = (count: number, what: string): void => {
    if (count > 0) console.error(`${JSON.stringify(column)}: ${count} of ${table.length} values are ${what}`);
  };
  if ("categories" in feature) {
    const slotOf = new Map(feature.categories.map((name, slot) => [name, at + slot]));
    const slots = table.text(column, { missing: "", missingValues }).map((cell) => slotOf.get(categoryOf(cell)) ?? -1);
    note(slots.filter((slot) => slot < 0).length, "rare or new, and count as no category");
    return (inputs: Float32Array, row: number): void => {
      if (slots[row] >= 0) inputs[slots[row]] = 1;
    };
  }
  const reading = { missing: Number.NaN, missingValues };
  // A few new rows may not show the order of day and month, which the training rows did.
  const shown = feature.cycles && table.dateOrder(column);
  const dateOrder = shown ?? feature.dateOrder;
  if (dateOrder && !shown)
    console.error(`${JSON.stringify(column)}: taking the order of dates as ${dateOrder}, as in training`);
  const values = feature.cycles ? table.dates(column, { ...reading, dateOrder }) : table.numbers(column, reading);
  note(values.filter(Number.isNaN).length, "missing, and count as the mean");
  return (inputs: Float32Array, row: number): void => {
    if (Number.isNaN(values[row])) {
      inputs[at + 1] = Number(feature.flagsMissing);
      return;
    }
    inputs[at] = (values[row] - feature.mean) / feature.deviation;
    feature.cycles?.forEach((cycle, i) => {
      const angle = angleOf(values[row], cycle);
      inputs.set([Math.sin(angle), Math.cos(angle)], at + 2 + 2 * i);
    });
  };
}
