import { expect, test } from "vitest";
import { BUDGETS, measure } from "../src/size/measure.ts";

test.each(BUDGETS)("$name is within its goal or, if it misses that, its ceiling", async (budget) => {
  const { gzipped, minified } = await measure(budget);
  expect([...minified.keys()]).toEqual(expect.arrayContaining([...budget.packages]));
  expect(gzipped).toBeLessThanOrEqual(budget.ceiling ?? budget.goal);
});
