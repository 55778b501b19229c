// `pnpm size`: prints each bundle's size and what it is made of, and fails if one is over its budget.
import { BUDGETS, KB, measure } from "./measure.ts";

for (const budget of BUDGETS) {
  const { gzipped, shares } = await measure(budget);
  const over = gzipped > budget.limit;
  if (over) process.exitCode = 1;
  const parts = [...shares]
    .sort(([, a]: [string, number], [, b]: [string, number]): number => b - a)
    .map(([name, share]: [string, number]): string => `${name} ${(100 * share).toFixed(0)}%`);
  const verdict = `${over ? "OVER" : "within"} ${budget.limit / KB} KB`;
  console.log(`${budget.name}: ${(gzipped / KB).toFixed(1)} KB gzipped, ${verdict}\n  ${parts.join(", ")}`);
}
