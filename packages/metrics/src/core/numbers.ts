export function times<T>(length: number, make: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => make(index));
}

export function total(values: Iterable<number>): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum;
}

export function ratio(numerator: number, denominator: number, zeroDivision = 0): number {
  return denominator === 0 ? zeroDivision : numerator / denominator;
}

/** Values without weight are left out, so they may be NaN. With no weight at all it is `empty`. */
export function weightedMean(values: readonly number[], weights: readonly number[], empty = 0): number {
  return ratio(total(values.map((value, i) => (weights[i] ? value * weights[i] : 0))), total(weights), empty);
}

export function rowsOf(values: Float64Array, width: number): number[][] {
  return times(values.length / width, (row) => Array.from(values.subarray(row * width, (row + 1) * width)));
}

/** A list of one becomes a number. */
export function squeezed(values: number[]): number | number[] {
  return values.length === 1 ? values[0] : values;
}
