import { canTestOn } from "@kindling/adapters";
import { beforeAll, describe, expect, test, vi } from "vitest";
import * as k from "../src/index.ts";
import { nn, optim, type Tensor } from "../src/index.ts";
import { useGpu } from "./suites/gpu-devices.ts";

describe.runIf(canTestOn("swiftshader"))("a failure that a GPU tells of late", () => {
  let backend: k.Backend;
  beforeAll(async () => {
    backend = await useGpu("swiftshader");
  });

  function training() {
    const w = nn.parameter(k.tensor([1, 2]));
    const optimizer = new optim.SGD([w], { lr: 0.25 });
    const step = k.compile((index: Tensor) => {
      optimizer.zeroGrad();
      w.indexSelect(0, index)
        .add(k.rand([1]))
        .sum()
        .backward();
      optimizer.step();
    });
    const [good, bad] = [0, 9].map((index) => k.tensor([index], { dtype: "int32" }));
    return { w, optimizer, step, good, bad };
  }

  test("undoes an eager moving average of the weights", async () => {
    const { w, step, good, bad } = training();
    const average = k.tensor([0, 0]);
    for (const index of [good, bad, good]) {
      step(index);
      k.noGrad(() => k.scope(() => void average.assign(average.add(w).div(2))));
    }
    await expect(w.data()).rejects.toThrow(/indexSelect.* 9 /);
    expect([await w.toArray(), await average.toArray()]).toEqual([
      [0.75, 2],
      [0.375, 1],
    ]);
  });

  test("undoes the count of batches with the statistics of an eager batch norm", async () => {
    const { step, bad } = training();
    const [norm, x] = [new nn.BatchNorm1d(1), k.tensor([[1], [3]])];
    norm.forward(x);
    step(bad);
    norm.forward(x);
    await expect(k.synchronize()).rejects.toThrow(/indexSelect.* 9 /);
    expect([await norm.numBatchesTracked?.item(), await norm.runningMean?.item()]).toEqual([1, Math.fround(0.2)]);
  });

  test.each([false, true])("leaves an optimizer that was loaded since whole (earlier steps read: %s)", async (read) => {
    const w = nn.parameter(k.tensor([1, 2]));
    const optimizer = new optim.Adam([w]);
    const step = k.compile((index: number) => {
      optimizer.zeroGrad();
      w.indexSelect(0, k.tensor([index], { dtype: "int32" }))
        .square()
        .sum()
        .backward();
      optimizer.step();
    });
    const [early] = [0, 1].map((index) => {
      step(index);
      return optimizer.stateDict();
    });
    if (read) await k.synchronize();
    step(9);
    optimizer.loadStateDict(early);
    await expect(k.synchronize()).rejects.toThrow(/indexSelect.* 9 /);
    const valuesOf = ({ state, counters }: typeof early) =>
      Promise.all([...Object.values(state["#0"]), counters[0].values.step].map((each) => each.toArray()));
    expect(await valuesOf(optimizer.stateDict())).toEqual(await valuesOf(early));
  });

  test("keeps the weights that a finally block put back", async () => {
    const { step, bad } = training();
    const [model, other] = [new nn.Linear(2, 1), new nn.Linear(2, 1)];
    const live = model.stateDict();
    model.loadStateDict(other.stateDict());
    step(bad);
    model.loadStateDict(live);
    await expect(k.synchronize()).rejects.toThrow(/indexSelect.* 9 /);
    expect(await model.weight.toArray()).toEqual(await live.weight.toArray());
  });

  test("undoes any number of unread steps", async () => {
    const { w, optimizer, step, good, bad } = training();
    const scheduler = new optim.ExponentialLR(optimizer, { gamma: 0.999 });
    step(good);
    const random = k.getRandomState();
    for (let i = 0; i < 4200; i++) {
      step(i === 0 ? bad : good);
      scheduler.step();
      if (i === 2000) await new Promise((resolve) => setTimeout(resolve, 50));
    }
    await expect(w.data()).rejects.toThrow(/indexSelect.* 9 /);
    expect([await w.toArray(), k.getRandomState(), scheduler.getLastLr()]).toEqual([[0.75, 2], random, [0.25]]);
  });

  test("a program that never reads lets go of the steps that have succeeded", async () => {
    const { step, good } = training();
    const asked = vi.spyOn(backend as Required<k.Backend>, "hasSucceeded");
    for (let i = 0; i < 1100; i++) step(good);
    expect(await asked.mock.results[0].value).toBe(true);
    for (let i = 0; i < 500; i++) step(good);
    expect(asked).toHaveBeenCalledOnce();
  });
});
