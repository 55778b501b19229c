// `pnpm size`: prints each budget's figure and what it is made of, and fails if one is over its goal.
import { BUDGETS, KB, measure } from "./measure.ts";

const inKb = (bytes: number): string => (bytes / KB).toFixed(1);

for (const budget of BUDGETS) {
  const { gzipped, minified } = await measure(budget);
  const over = gzipped > budget.goal;
  if (over) process.exitCode = 1;
  const parts = [...minified]
    .sort(([, a]: [string, number], [, b]: [string, number]): number => b - a)
    .map(([name, bytes]: [string, number]): string => `${name} ${inKb(bytes)}`);
  console.log(`${budget.name}: ${inKb(gzipped)} KB gzipped, ${over ? "OVER" : "within"} ${budget.goal / KB} KB`);
  console.log(`  KB before gzip: ${parts.join(", ")}`);
}
