import { expect, test } from "vitest";
import { WordList } from "../src/record/word-list.ts";
import { PlanCache } from "../src/run/plan-cache.ts";

function keyOf(id: number, length: number) {
  const key = new WordList();
  for (let i = 0; i < length; i++) key.push(id);
  return key;
}

test.each([
  ["many small", 20_000, 1, 4096],
  ["a few huge", 60, 2 ** 18, 16],
])("of %s plans, those used least recently are disposed", (_, count, length, bound) => {
  const cache = new PlanCache();
  const live = new Set<number>();
  const hot = keyOf(0, length);
  for (let id = 0; id < count; id++) {
    live.add(id);
    cache.add(keyOf(id, length), { isResized: true, executable: { dispose: () => live.delete(id) } } as never);
    expect(cache.find(hot)).toBeDefined();
    expect(live.size).toBeLessThanOrEqual(bound);
  }
  expect(cache.find(keyOf(1, length))).toBeUndefined();
  expect([live.has(0), live.has(1), live.has(count - 1)]).toEqual([true, false, true]);
});
