import fc from "fast-check";
import { expect, test } from "vitest";
import { Heap, type SlabRange } from "../src/runtime/heap.ts";

const limits = { maxBuffers: 7, maxBytes: 4096, alignment: 128 };

test("ranges never overlap, and freed ones join up again", () => {
  const steps = fc.array(fc.tuple(fc.integer({ min: 0, max: 4096 }), fc.option(fc.nat(), { freq: 2 })), {
    maxLength: 60,
  });
  fc.assert(
    fc.property(steps, (steps) => {
      const heap = new Heap(limits, Infinity);
      const live: SlabRange[] = [];
      for (const [bytes, victim] of steps) {
        const range = heap.allocate(bytes);
        expect(range.start % 128 === 0 && range.end - range.start >= bytes && range.end <= 4096).toBe(true);
        expect(
          live.filter(({ slab, start, end }) => slab === range.slab && start < range.end && range.start < end),
        ).toEqual([]);
        live.push(range);
        if (victim !== null) heap.free(live.splice(victim % live.length, 1)[0]);
      }
      for (const range of live) heap.free(range);
      expect(heap.usedBytes).toBe(0);
      for (let slab = 0, count = heap.slabCount; slab < count; slab++) expect(heap.allocate(4096).slab).toBe(slab);
    }),
    { seed: 1 },
  );
});
