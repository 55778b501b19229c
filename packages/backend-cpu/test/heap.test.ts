import { OutOfMemoryError } from "@kindling/graph";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Growable, Heap, type HeapAllocation } from "../src/runtime/heap.ts";

const START = 1024;

function memoryOf(maxBytes: number): Growable {
  const memory = {
    size: START,
    maxBytes,
    growTo(size: number) {
      if (size <= maxBytes) memory.size = size;
      return size <= maxBytes;
    },
  };
  return memory;
}

test("allocations never overlap, and merge back into one range", () => {
  const size = fc.oneof(fc.integer({ min: 4, max: 5000 }), fc.integer({ min: 4, max: 300_000 }));
  const steps = fc.array(fc.record({ size, free: fc.option(fc.nat(), { freq: 2 }) }), {
    minLength: 50,
    maxLength: 200,
  });
  fc.assert(
    fc.property(steps, (all) => {
      const heap = new Heap(memoryOf(2 ** 27), START);
      const live: HeapAllocation[] = [];
      for (const { size, free } of all) {
        if (free !== null && live.length > 0) heap.free(live.splice(free % live.length, 1)[0]);
        const { address } = live[live.push(heap.allocate(size)) - 1];
        expect(address % 64).toBe(0);
        expect(live.filter((it) => it.address < address + size && address < it.address + it.bytes)).toHaveLength(1);
      }
      for (const allocation of live) heap.free(allocation);
      expect(heap.usedBytes).toBe(0);
      expect(heap.allocate(heap.capacity).address).toBe(START);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a hole is used before the memory grows", () => {
  const heap = new Heap(memoryOf(2 ** 27), START);
  const [a, b] = [1, 2, 3].map(() => heap.allocate(100_000));
  heap.free(b);
  heap.free(a);
  expect(heap.allocate(200_000).address).toBe(START);
});

test("running out names the size and the limit, and changes nothing", () => {
  const heap = new Heap(memoryOf(2 ** 20), START);
  const held = heap.allocate(640_000);
  expect(() => heap.allocate(640_000)).toThrow(OutOfMemoryError);
  expect(() => heap.allocate(640_000)).toThrow(
    `allocate 640000 bytes; 640000 bytes are in use, and the limit is 1048576`,
  );
  heap.free(held);
  expect(heap.allocate(640_000).address).toBe(START);
});

test("freeing twice and sizes that are no size are errors", () => {
  const heap = new Heap(memoryOf(2 ** 20), START);
  const allocation = heap.allocate(64);
  heap.free(allocation);
  expect(() => heap.free(allocation)).toThrow("already been freed");
  for (const bytes of [-4, Number.NaN]) expect(() => heap.allocate(bytes)).toThrow(RangeError);
});
