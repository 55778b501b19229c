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
