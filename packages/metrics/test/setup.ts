import { createCpuBackend } from "@kindling/backend-cpu";
import { type Backend, type Communicator, useBackend } from "@kindling/tensor";
import { registerDevice } from "@kindling/tensor/internal";
import { expect } from "vitest";
import type { Input, Metric } from "../src/index.ts";

/** The CPU, and a second CPU backend under the name "webgpu" that, like a GPU, cannot be read synchronously. */
export async function useTwoDevices() {
  const [cpu, other] = [await createCpuBackend({ threads: 1 }), await createCpuBackend({ threads: 1 })];
  const counter = { reads: 0, plans: 0 };
  const disguised = (backend: Backend, device: string) =>
    new Proxy(backend, {
      get(target, key) {
        if (key === "device") return device;
        if (key === "readSync" && device !== "cpu") return undefined;
        const value = Reflect.get(target, key);
        if (typeof value !== "function") return value;
        return (...args: unknown[]) => {
          if (key === "read" || key === "readSync") counter.reads++;
          if (key === "prepare") counter.plans++;
          return value.apply(target, args);
        };
      },
    });
  useBackend(disguised(cpu, "cpu"));
  registerDevice("webgpu", async () => disguised(other, "webgpu"));
  return counter;
}

export function seeded(seed: number) {
  let state = seed * 7919 + 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

export const times = <T>(length: number, make: (i: number) => T) => Array.from({ length }, (_, i) => make(i));

/** Compares numbers, through arrays and objects, to five digits. */
export function expectClose(actual: unknown, expected: unknown) {
  const loosened = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(loosened);
    if (typeof value !== "number")
      return Object.fromEntries(Object.entries(value as object).map(([k, v]) => [k, loosened(v)]));
    return Number.isFinite(value) ? expect.closeTo(value, -Math.log10(2e-5 * Math.max(Math.abs(value), 0.1))) : value;
  };
  expect(actual).toEqual(loosened(expected));
}

/** The processes of a job, in memory. Each rank's nth gather meets the others' nth. */
export function world(worldSize: number): Communicator[] {
  const rounds: { data: unknown[]; waiting: ((all: never) => void)[] }[] = [];
  const unused = () => Promise.reject(new Error("metrics only gather"));
  return times(worldSize, (rank) => {
    let calls = 0;
    return {
      rank,
      worldSize,
      allReduce: unused,
      broadcast: unused,
      barrier: unused,
      allGather: (data) =>
        new Promise((resolve) => {
          rounds[calls] ??= { data: [], waiting: [] };
          const round = rounds[calls++];
          round.data[rank] = data.slice();
          if (round.waiting.push(resolve) === worldSize) for (const wake of round.waiting) wake(round.data as never);
        }),
    };
  });
}

export const fed = <M extends Metric<[Input], unknown>>(metric: M, ...batches: Input[]) => {
  for (const batch of batches) metric.update(batch);
  return metric;
};
