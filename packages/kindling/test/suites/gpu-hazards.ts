import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { WebGpuBackend } from "@kindling/backend-webgpu";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import * as k from "../../src/index.ts";
import { nn, type Tensor } from "../../src/index.ts";
import { ownDevice, useGpu } from "./gpu-devices.ts";

const ints = (values: number[]) => k.tensor(values, { dtype: "int32" });
const range = (count: number) => Array.from({ length: count }, (_, i) => i);

/** What WebGPU would get silently wrong, left to itself. */
export function describeGpuHazards(limits: "default" | "adapter") {
  describe.each([
    ["eager", <R>(fn: () => R) => k.scope(fn)],
    ["compiled", <R>(fn: () => R) => k.compile(fn)()],
  ])(`at the ${limits} limits, %s`, (_, run) => {
    let backend: WebGpuBackend;
    beforeAll(async () => {
      backend = await useGpu("swiftshader", { limits });
    });
    afterAll(() => backend.dispose());
    const valuesOf = (fn: () => Tensor) => run(fn).toArray();

    test("a map over 65,535 x 256 + 1 elements is right to the last", async () => {
      const length = 65_535 * 256 + 1;
      const x = k.arange(length + 1, { dtype: "int32" });
      // The odd start rules out vectors, so that each element has a thread.
      const y = run(() => x.narrow(0, 1, length).add(2));
      const values = await y.data();
      expect([values.length, values.findIndex((value, i) => value !== i + 3)]).toEqual([length, -1]);
      for (const tensor of [x, y]) tensor.dispose();
    });

    test("a sum and a concatenation of 32 tensors", async () => {
      const parts = range(32).map((i) => k.tensor([i, i * i, 1]));
      expect(await valuesOf(() => parts.reduce((a, b) => a.add(b)))).toEqual([496, 10_416, 32]);
      expect(await valuesOf(() => k.cat(parts))).toEqual(range(32).flatMap((i) => [i, i * i, 1]));
    });

    test("a tensor above what a kernel can bind gets an error that names it", async () => {
      const limit = backend.limits.maxBytes;
      const x = k.ones([1]);
      await expect(async () => valuesOf(() => x.expand([limit / 4 + 1]).cumsum(0))).rejects.toThrow(
        new RegExp(`limit of ${limit} bytes`),
      );
      expect(await valuesOf(() => x.add(1))).toEqual([2]);
    });

    test("tanh and GELU at ±100, and a negative base to a whole power", async () => {
      const [x, bases, exponents] = [k.tensor([-100, 100]), k.tensor([-2, -3, -0.5]), k.tensor([3, 2, -1])];
      const close = (...values: number[]) => values.map((value) => expect.closeTo(value, 4));
      expect(await valuesOf(() => x.tanh())).toEqual([-1, 1]);
      expect(await valuesOf(() => k.gelu(x))).toEqual(close(0, 100));
      expect(await valuesOf(() => k.gelu(x, { approximate: "tanh" }))).toEqual(close(0, 100));
      expect(await valuesOf(() => bases.pow(exponents))).toEqual(close(-8, 9, -2));
      expect(await valuesOf(() => bases.pow(3))).toEqual(close(-8, -27, -0.125));
    });

    test("empty tensors", async () => {
      const empty = k.zeros([0, 3]);
      expect(await valuesOf(() => empty.exp())).toEqual([]);
      expect(await valuesOf(() => empty.sum({ dim: 0 }))).toEqual([0, 0, 0]);
      expect(await valuesOf(() => k.ones([2, 0]).matmul(empty))).toEqual(Array(2).fill([0, 0, 0]));
      expect(await valuesOf(() => k.cat([empty, k.ones([1, 3])]))).toEqual([[1, 1, 1]]);
    });

    test("bool and uint8 tensors whose length is no multiple of 4", async () => {
      const bytes = k.tensor(Uint8Array.of(0, 1, 128, 254, 255, 7, 9));
      const flags = k.tensor([true, false, true, true, false]);
      expect(await run(() => bytes.flip([0])).data()).toEqual(Uint8Array.of(9, 7, 255, 254, 128, 1, 0));
      expect(await valuesOf(() => flags.logicalNot())).toEqual([0, 1, 0, 0, 1]);
      expect(await run(() => bytes.gt(8).sum()).item()).toBe(4);
    });

    test("one tensor as both operands", async () => {
      const x = k.tensor([1, -2, 3, 4], { shape: [2, 2] });
      expect(await valuesOf(() => x.mul(x).flatten())).toEqual([1, 4, 9, 16]);
      expect(await valuesOf(() => x.matmul(x).flatten())).toEqual([-5, -10, 15, 10]);
    });

    test("an index or a label out of range throws at the next read, naming the op", async () => {
      const [table, other] = [k.ones([7, 4]), k.ones([1])];
      run(() => table.indexSelect(0, ints([1, 7])));
      await expect(other.item()).rejects.toThrow(/indexSelect.* 7 /);
      run(() => nn.crossEntropy(table, ints([0, 1, 2, 3, 4, 0, 0])));
      await expect(other.item()).rejects.toThrow(/crossEntropy.* 4 /);
      expect(await other.item()).toBe(1);
    });

    async function brokenDevice(sabotage: (device: GPUDevice) => void) {
      const device = await ownDevice("swiftshader", { limits });
      sabotage(device);
      await k.init({ device });
      onTestFinished(() => {
        device.destroy();
        k.useBackend(backend);
      });
    }

    test("a validation error throws at the next read, naming the op", async () => {
      await brokenDevice((device) => {
        const createBindGroup = device.createBindGroup.bind(device);
        device.createBindGroup = (group) => {
          device.pushErrorScope("validation");
          const invalid = createBindGroup({ ...group, entries: [] });
          void device.popErrorScope();
          return invalid;
        };
      });
      await expect(valuesOf(() => k.tensor([1, 2]).sigmoid())).rejects.toThrow(/refused the commands for .*sigmoid/);
    });

    test("running out of memory throws at the next read, naming the op, and smaller work goes on", async () => {
      await brokenDevice((device) => {
        const createBuffer = device.createBuffer.bind(device);
        device.createBuffer = (buffer) => createBuffer(buffer.size > 2 ** 23 ? { ...buffer, size: 2 ** 40 } : buffer);
      });
      const [row, column] = [k.ones([1, 2048]), k.ones([2048, 1])];
      const large = run(() => row.maximum(column));
      await expect(large.data()).rejects.toThrow(/out of memory in .*maximum.*scope/);
      large.dispose();
      expect(await run(() => row.sum()).item()).toBe(2048);
    });
  });

  test(`a state that is converted as it loads outlasts an earlier failure, at the ${limits} limits`, async () => {
    const backend = await useGpu("swiftshader", { limits });
    onTestFinished(() => backend.dispose());
    const [model, weight] = [new nn.Linear(1, 1, { bias: false }), k.tensor([[7]], { dtype: "bfloat16" })];
    await k.synchronize();
    const loss = nn.crossEntropy(k.zeros([1, 2]), ints([9]));
    model.loadStateDict({ weight });
    await expect(loss.item()).rejects.toThrow("9");
    expect(await model.weight.toArray()).toEqual([[7]]);
  });

  test(`a change to a module that is being moved is not lost, at the ${limits} limits`, async () => {
    const backend = await useGpu("swiftshader", { limits });
    onTestFinished(() => backend.dispose());
    const model = new nn.Linear(1, 1, { bias: false });
    const read = backend.read.bind(backend);
    backend.read = (...args) => {
      backend.read = read;
      return read(...args).finally(() => model.loadStateDict({ weight: k.tensor([[7]]) }));
    };
    await expect(model.to("cpu")).rejects.toThrow("changed while it was being moved");
    expect(await model.weight.toArray()).toEqual([[7]]);
  });

  test(`Node exits by itself after training at the ${limits} limits`, () => {
    const script = fileURLToPath(new URL("gpu-exits.ts", import.meta.url));
    const args = ["--conditions=@kindling/source", "--import=tsx", "--expose-gc", script, limits];
    const { status, stdout } = spawnSync(process.execPath, args, { encoding: "utf8", timeout: 300_000 });
    expect({ status, stdout }).toEqual({ status: 0, stdout: "webgpu 3.00\n" });
  });
}
