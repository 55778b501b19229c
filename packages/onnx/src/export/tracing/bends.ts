/** Two neighbouring sizes. */
export type Gap = readonly [low: number, high: number];

/** Where a number that follows a size leaves the slope that it mostly has, as `Math.floor` and `%` do, in rising order. */
export function bendsOf(sizes: readonly number[], numbers: readonly number[]): Gap[] {
  const points = [...new Map(sizes.map((size, i) => [size, numbers[i]]))].sort(([a], [b]) => a - b);
  const gaps = points.slice(1).map(([high, y], i) => {
    const [low, before] = points[i];
    return { gap: [low, high] as const, slope: (y - before) / (high - low) };
  });
  const counts = new Map<number, number>();
  for (const { slope } of gaps) counts.set(slope, (counts.get(slope) ?? 0) + 1);
  const most = Math.max(...counts.values());
  const usual = gaps.find(({ slope }) => counts.get(slope) === most)?.slope;
  return gaps.filter(({ slope }) => slope !== usual).map(({ gap }) => gap);
}
