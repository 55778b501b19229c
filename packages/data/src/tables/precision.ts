import type { Column } from "./column.ts";

/** Up to here, float32 holds every whole number. */
const FLOAT32_EXACT = 2 ** 24;

/** Throws if float32 would merge two of a column's large values, or blur the differences among all. NaN is missing. */
export function checkFloat32(column: Column, values: Float64Array): void {
  const fail = (value: number, problem: string): Error =>
    column.error(values.indexOf(value), `${problem}. Set the dtype option to "float64", and scale the column.`);
  let [least, most, worst, worstError] = [Infinity, -Infinity, 0, 0];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const error = Math.abs(Math.fround(value) - value);
    if (value < least) least = value;
    if (value > most) most = value;
    if (error > worstError) [worst, worstError] = [value, error];
  }
  if (worstError === Infinity) throw fail(worst, `${worst} does not fit float32`);

  const isLarge = (value: number): boolean => Math.abs(value) >= FLOAT32_EXACT;
  const large = isLarge(least) || isLarge(most) ? values.filter(isLarge).sort() : [];
  let merges = 0;
  for (let i = 1; i < large.length; i++) {
    const [low, high] = [large[i - 1], large[i]];
    if (low === high || Math.fround(low) !== Math.fround(high)) continue;
    // Whole numbers count or name things. Among many measurements, a few are bound to fall close together.
    const areWhole = Number.isSafeInteger(low) && Number.isSafeInteger(high);
    if (areWhole || ++merges > values.length / 100) throw fail(high, `float32 cannot tell ${high} from ${low}`);
  }
  // Values that differ only as 0.1 + 0.2 does from 0.3 are one value.
  const range = most - least;
  if (worstError > range / 100 && range > 1e-12 * Math.abs(most)) {
    throw fail(worst, `float32 is too coarse for values that all lie from ${least} to ${most}`);
  }
}

export function checkInt32(column: Column, values: Float64Array): void {
  const row = values.findIndex((value) => value !== (value | 0));
  if (row >= 0) throw column.error(row, `${values[row]} does not fit int32`);
}
