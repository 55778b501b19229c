import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createCpuBackend } from "@kindling/backend-cpu";
import { expect, test, vi } from "vitest";
import * as k from "../src/index.ts";

vi.mock("@kindling/backend-cpu", { spy: true });
setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

const MIB = 2 ** 20;
const fourMib = (value: number) => k.full([MIB], value);
const nextTurn = () => new Promise((resolve) => setTimeout(resolve, 1));

/** Starts a fresh backend, and watches for its end. */
async function start(threads: number) {
  await k.init({ device: "cpu", threads });
  return vi.spyOn(await vi.mocked(createCpuBackend).mock.results.at(-1).value, "dispose");
}

test("a replaced backend is disposed with its last tensor, unless it is taken up again", async () => {
  const disposed = await start(3);
  const last = k.ones([2]);
  const idle = await start(4);
  await k.init({ device: "cpu", threads: 3 });
  expect([
    idle.mock.calls.length,
    await last
      .add(k.ones([2]))
      .sum()
      .item(),
  ]).toEqual([1, 4]);
  await start(5);
  expect([await last.toArray(), disposed.mock.calls.length]).toEqual([[1, 1], 0]);
  last.dispose();
  await vi.waitFor(() => {
    collectGarbage();
    expect(disposed).toHaveBeenCalledOnce();
  });
});

test("what a compiled function remembers does not keep a model alive", async () => {
  await start(1);
  const predict = k.compile((model: k.nn.Sequential) => void model.forward(k.ones([2])));
  const model = (() => {
    const used = new k.nn.Sequential(new k.nn.Linear(2, 2));
    for (let i = 0; i < 4; i++) predict(used);
    return new WeakRef(used);
  })();
  await vi.waitFor(
    () => {
      collectGarbage();
      expect(model.deref() === undefined).toBe(true);
    },
    { timeout: 10_000 },
  );
  predict(new k.nn.Sequential(new k.nn.Linear(2, 2)));
});

test("a loop that never awaits stays bounded, and what it still holds keeps its value", async () => {
  const disposed = await start(1);
  (() => {
    const weight = k.nn.parameter(fourMib(3));
    const early = fourMib(7);
    const loss = weight.mul(fourMib(5)).sum();
    const held = [];
    for (let i = 0; i < 400; i++) {
      const value = fourMib(i);
      if (i % 100 === 0) held.push(value.narrow(0, 9, 1));
    }
    expect(k.memoryUsage().peakBytes).toBeLessThan(300 * MIB);
    loss.backward();
    early.assign(early.add(1));
    expect([...k.cat([...held, k.stack([early.amin(), weight.grad.amin()])]).dataSync()]).toEqual([
      0, 100, 200, 300, 8, 5,
    ]);
  })();

  await start(2);
  await vi.waitFor(
    () => {
      collectGarbage();
      expect(disposed).toHaveBeenCalledOnce();
    },
    { timeout: 20_000 },
  );
});

test("results that are dropped with their autograd graphs do not pile up", async () => {
  await start(1);
  const weight = k.nn.parameter(fourMib(1));
  for (let i = 0; i < 120; i++) {
    await nextTurn();
    await k.scope(() => weight.exp().exp().sum()).item();
  }
  expect(k.memoryUsage().peakBytes).toBeLessThan(400 * MIB);
});
