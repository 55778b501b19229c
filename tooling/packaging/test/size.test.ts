import { expect, test } from "vitest";
import { BUDGETS, measure } from "../src/size/measure.ts";

const HOLDS = [["dispatch"], ["backend-cpu"], ["backend-webgpu"], ["backend-cpu", "backend-webgpu", "trainer"]];

test.each(BUDGETS.map((budget, i) => ({ ...budget, holds: HOLDS[i] })))(
  "$name is within its budget",
  async (budget) => {
    const { gzipped, shares } = await measure(budget);
    expect([...shares.keys()]).toEqual(expect.arrayContaining(budget.holds));
    expect(gzipped).toBeLessThanOrEqual(budget.limit);
  },
);
