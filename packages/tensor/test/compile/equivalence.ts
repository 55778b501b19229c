import { expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { randomProgram } from "./random-program.ts";

const CALLS = 3;
const SCHEDULES = ["minMemory", "sequential", "breadthFirst"] as const;

/** Fills memory with NaN when it is allocated and when it is freed, so that a stale read cannot look right. */
export function poisoned(backend: k.Backend): k.Backend {
  const poison = (allocation: { bytes: number }) => {
    backend.write(allocation, new Float32Array(allocation.bytes / 4).fill(Number.NaN));
    return allocation;
  };
  const overrides = {
    allocate: (bytes: number) => poison(backend.allocate(bytes)),
    free: (allocation: { bytes: number }) => backend.free(poison(allocation)),
  };
  return new Proxy(backend, {
    get(target, key) {
      const value = overrides[key] ?? target[key];
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
}

async function trajectory(seed: number, options: k.CompileOptions | null) {
  k.manualSeed(seed);
  const program = k.scope(() => randomProgram(seed));
  const step = options ? k.compile(program.step, options) : (call: number) => k.scope(() => program.step(call));
  const values: number[][] = [];
  for (let call = 0; call < CALLS; call++) {
    const outputs = step(call);
    const { reads } = k.scope(() => ({ reads: [...outputs, ...program.state()].map((tensor) => tensor.data()) }));
    for (const data of await Promise.all(reads)) values.push(Array.from(data));
    for (const output of outputs) output.dispose();
  }
  for (const tensor of program.tensors) tensor.dispose();
  return values;
}

function expectClose(actual: number[][], expected: number[][], label: string) {
  expect(
    actual.map(({ length }) => length),
    label,
  ).toEqual(expected.map(({ length }) => length));
  expected.forEach((values, i) => {
    const bad = values.findIndex((value, j) => !(Math.abs(actual[i][j] - value) <= 1e-5 + 1e-4 * Math.abs(value)));
    expect(bad, `${label}: value ${i} has ${actual[i][bad]} for ${values[bad]}`).toBe(-1);
  });
}

/** Random programs give the eager results under every schedule, with fusion on and off. */
export function testRandomPrograms(firstSeed: number, count: number, { countsScratch = true } = {}) {
  test.each(Array.from({ length: count }, (_, i) => firstSeed + i))("random program %i", async (seed) => {
    const before = k.memoryUsage().usedBytes;
    const eager = await trajectory(seed, null);
    for (const fuse of [true, false]) {
      const [first, ...others] = SCHEDULES;
      const compiled = await trajectory(seed, { schedule: first, fuse });
      expectClose(compiled, eager, `fuse: ${fuse}`);
      // The order of kernels changes no bit.
      for (const schedule of others) expect(await trajectory(seed, { schedule, fuse }), schedule).toEqual(compiled);
    }
    if (!countsScratch) expect(k.memoryUsage().usedBytes).toBe(before);
  });
}
