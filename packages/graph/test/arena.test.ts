import fc from "fast-check";
import { expect, test } from "vitest";
import { packArena } from "../src/memory/arena.ts";

const SLAB = 4096;
const block = fc
  .tuple(fc.integer({ min: 1, max: 64 }), fc.nat(400), fc.nat(20))
  .map(([units, first, life]) => ({ bytes: 16 * units, first, last: first + life }));

test.each([
  ["few", 1, 60, 100],
  ["more than are packed by size", 1700, 1800, 3],
])("blocks in use together never overlap or cross a slab: %s", (_, minLength, maxLength, numRuns) => {
  const property = fc.property(fc.array(block, { minLength, maxLength }), (blocks) => {
    const placed = packArena(blocks, SLAB).map((at, i) => ({ ...blocks[i], at, end: at + blocks[i].bytes }));
    const clashes = placed.filter((a) =>
      placed.some((b) => a !== b && a.first <= b.last && b.first <= a.last && a.at < b.end && b.at < a.end),
    );
    expect(clashes).toEqual([]);
    expect(placed.filter(({ at, bytes }) => (at % SLAB) + bytes > SLAB)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns });
});
