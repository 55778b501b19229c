export function median(values: number[]): number {
  const sorted = values.toSorted((a: number, b: number): number => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
