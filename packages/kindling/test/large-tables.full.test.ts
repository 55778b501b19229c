import { canTestOn } from "@kindling/adapters";
import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { describe, expect, onTestFinished, test } from "vitest";
import * as k from "../src/index.ts";
import { nn, optim, type Tensor } from "../src/index.ts";
import { ownDevice, useGpu } from "./suites/gpu-devices.ts";

const BINDING = 2 ** 18;
const WIDTH = 52;

/** Two steps of a model whose table is also its output layer, and what they leave. */
async function train(bytes: number, stored: (table: Tensor) => Tensor, bytesEach: number, wrap = k.compile) {
  k.manualSeed(1);
  const rows = Math.floor(bytes / bytesEach / WIDTH);
  const table = nn.parameter(stored(k.randn([rows, WIDTH]).mul(0.1)));
  const mix = new nn.Linear(WIDTH, WIDTH);
  const trained = [table, ...mix.parameters()].filter(({ requiresGrad }) => requiresGrad);
  const optimizer = new optim.Adam(trained, { lr: 0.01, eps: 1e-3 });
  const tokens = k.linspace(0, rows - 1, 5).to("int32");
  const step = wrap(() => {
    optimizer.zeroGrad();
    const hidden = mix.forward(k.embedding(tokens, table).to("float32"));
    const loss = nn.crossEntropy(k.linear(hidden, table), tokens.flip([0]));
    loss.backward();
    optim.clipGradNorm(trained, 1);
    optimizer.step();
    return loss;
  });
  return [await step().data(), await step().data(), await mix.weight.data(), await table.data()];
}

function largestDifference(a: ArrayLike<number>[], b: ArrayLike<number>[]) {
  expect(a.map(({ length }) => length)).toEqual(b.map(({ length }) => length));
  return Math.max(
    ...a.map((values, i) => Array.from(values).reduce((most, x, at) => Math.max(most, Math.abs(x - b[i][at])), 0)),
  );
}

// SwiftShader takes minutes to compile a product whose every load chooses between bindings.
describe.runIf(canTestOn("lavapipe"))("a tensor that is larger than a binding", () => {
  async function useSmallBindings() {
    const device = await ownDevice("lavapipe");
    const limits = Object.create(null);
    for (const name in device.limits) limits[name] = device.limits[name as never];
    Object.defineProperty(device, "limits", { value: { ...limits, maxStorageBufferBindingSize: BINDING } });
    k.useBackend(await createWebGpuBackend({ device }));
    onTestFinished(() => device.destroy());
  }

  const eager = ((fn: () => unknown) => () => k.scope(fn)) as typeof k.compile;
  test.each([
    ["float32", 4.5, (table: Tensor) => table, 4, k.compile, 1e-4],
    ["float32, eagerly", 2.5, (table: Tensor) => table, 4, eager, 1e-4],
    // One step of rounding, at these values.
    ["bfloat16", 1.5, (table: Tensor) => table.to("bfloat16"), 2, k.compile, 2 ** -8],
    ["8 bits", 1.2, (table: Tensor) => table.quantize("int8"), 1, k.compile, 1e-2],
  ])("trains as on the CPU, in %s", async (_, bindings, stored, bytesEach, wrap, tolerance) => {
    k.useBackend(await createCpuBackend({ threads: 1 }));
    const expected = await train(bindings * BINDING, stored, bytesEach, wrap);
    await useSmallBindings();
    expect(largestDifference(await train(bindings * BINDING, stored, bytesEach, wrap), expected)).toBeLessThan(
      tolerance,
    );
  });

  test("is uploaded, sliced, transposed, read and freed", async () => {
    await useSmallBindings();
    const [rows, columns] = [301, 499];
    const values = Float32Array.from({ length: rows * columns }, (_, i) => i);
    const transposed = values.map((_, i) => (i % rows) * columns + Math.floor(i / rows));
    const round = async () => {
      using x = k.tensor(values, { shape: [rows, columns] });
      using part = x.narrow(0, 100, 200);
      using turned = x.transpose(0, 1);
      const expected = [values, values.subarray(100 * columns, 300 * columns), transposed];
      expect(largestDifference([await x.data(), await part.data(), await turned.data()], expected)).toBe(0);
      return k.memoryUsage();
    };
    expect(await round()).toEqual(await round());
  });
});

test.runIf(canTestOn("lavapipe"))("a table of 200 MB is looked up and multiplied at the default limits", async () => {
  const backend = await useGpu("lavapipe", { limits: "default" });
  onTestFinished(() => backend.dispose());
  const rows = 100_000;
  const table = k.arange(rows, { dtype: "float32" }).unsqueeze(1).expand([rows, 500]).contiguous();
  const looked = k.embedding(k.tensor([0, 70_000, rows - 1], { dtype: "int32" }), table);
  expect(await looked.amax({ dim: 1 }).toArray()).toEqual([0, 70_000, rows - 1]);
  const logits = await k.linear(k.eye(500).narrow(0, 499, 1), table).data();
  expect(logits.findIndex((value, row) => value !== row)).toBe(-1);
});
