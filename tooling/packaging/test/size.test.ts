import { expect, test } from "vitest";
import { BUDGETS, measure } from "../src/size/measure.ts";

test.each(BUDGETS)("$name is at most $limit bytes, minified and gzipped", async (budget) => {
  const { gzipped, minified } = await measure(budget);
  expect([...minified.keys()]).toEqual(expect.arrayContaining([...budget.packages]));
  expect(gzipped).toBeLessThanOrEqual(budget.limit);
});
