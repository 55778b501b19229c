import { canTestOn } from "@kindling/adapters";
import { nextMacrotask } from "@kindling/tensor/internal";
import { describe, expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { nn, optim, type Tensor } from "../../src/index.ts";
import { costOf, ownDevice, useGpu } from "./gpu-devices.ts";

const numbers = async (tensors: Tensor[]) =>
  (await Promise.all(tensors.map((tensor) => tensor.data()))).flatMap((data) => Array.from(data));
const worstError = (actual: number[], expected: number[]) =>
  Math.max(...expected.map((value, i) => Math.abs(actual[i] - value)));

function classifier({ precision = "float32", initScale }: k.CompileOptions & optim.GradScalerOptions = {}) {
  k.manualSeed(5);
  const model = new nn.Sequential(
    new nn.Linear(32, 32),
    new nn.Tanh(),
    new nn.Dropout({ p: 0.25 }),
    new nn.Linear(32, 4),
  );
  const optimizer = new optim.Adam(model.parameters(), { lr: 0.01 });
  const scaler = new optim.GradScaler({ enabled: precision !== "float32", initScale });
  const [x, y] = [k.randn([32, 32]), k.randint(4, [32])];
  const train = (input: Tensor) => {
    optimizer.zeroGrad();
    const loss = nn.crossEntropy(model.forward(input), y);
    scaler.scale(loss).backward();
    scaler.step(optimizer);
    scaler.update();
    return loss;
  };
  const compiled = k.compile(train, { precision });
  const step = (input = x) => compiled(input);
  const losses = (steps: number) => numbers(Array.from({ length: steps }, () => step()));
  return { model, scaler, x, step, losses };
}

const ONE_SUBMIT = { submits: 1, bindGroups: 0, buffers: 0, pipelines: 0, readbacks: 0 };

export function describeGpuTraining() {
  describe.runIf(canTestOn("swiftshader"))("training", () => {
    test.each(["default", "adapter"] as const)(
      "at the %s limits, a warm step on a fresh batch is one submit, and creates and reads nothing",
      async (limits) => {
        const backend = await useGpu("swiftshader", { limits });
        const { step, losses } = classifier();
        await losses(3);
        for (let i = 0; i < 3; i++) {
          const cost = await costOf(backend, async () => {
            k.scope(() => void step(k.tensor(new Float32Array(32 * 32).fill(i), { shape: [32, 32] })));
            await nextMacrotask();
          });
          expect(cost).toMatchObject({ ...ONE_SUBMIT, uploads: 2 });
        }
        await k.synchronize();
      },
    );

    test("one seed gives the CPU's initial weights, dropout masks and losses", async () => {
      const run = async () => {
        const { model, losses } = classifier();
        const weights = await numbers(model.parameters());
        const mask = await numbers([new nn.Dropout({ p: 0.5 }).forward(k.ones([1001]))]);
        return { weights, mask, losses: await losses(20) };
      };
      await k.init({ device: "cpu" });
      const cpu = await run();
      await useGpu("swiftshader");
      const gpu = await run();
      expect(gpu.mask).toEqual(cpu.mask);
      expect(worstError(gpu.weights, cpu.weights)).toBeLessThan(1e-7);
      expect(worstError(gpu.losses, cpu.losses)).toBeLessThan(1e-4);
      expect(gpu.losses[19]).toBeLessThan(gpu.losses[0] / 2);
    });

    test("tensors and modules move to a GPUDevice of the user's, and back", async () => {
      await k.init({ device: "cpu" });
      const { model, x } = classifier();
      const expected = await numbers([model.eval().forward(x)]);
      const device = await ownDevice("swiftshader");
      let submits = 0;
      const submit = device.queue.submit.bind(device.queue);
      device.queue.submit = (buffers) => void (submit(buffers) ?? submits++);
      expect(await k.init({ device })).toMatchObject({ device: "webgpu", reason: "a GPUDevice was given" });
      const output = (await model.to("webgpu")).forward(await x.to("webgpu"));
      expect(output.device).toBe("webgpu");
      expect(worstError(await numbers([await output.detach().to("cpu")]), expected)).toBeLessThan(1e-5);
      expect(submits).toBeGreaterThan(0);
      await expect(k.profile(() => output.exp())).rejects.toThrow("timestamp-query");
    });

    test("timestamps feed profile", async () => {
      await useGpu("swiftshader");
      const { step } = classifier();
      step();
      const [{ kernels }] = k.explain(step).plans;
      const { timings, milliseconds } = await k.profile(step);
      expect(timings.map(({ kind, size }) => [kind, size])).toEqual(kernels.map(({ kind, size }) => [kind, size]));
      expect(milliseconds).toBeGreaterThan(0);
    });

    test("mixed precision on an adapter without float16 says what is missing", async () => {
      await useGpu("swiftshader");
      expect(classifier({ precision: "mixed-float16" }).step).toThrow(/mixed-float16.*shader-f16.*float32/s);
    });
  });

  describe.runIf(canTestOn("lavapipe")).each([
    ["subgroup matrices", true, () => useGpu("lavapipe")],
    [
      "shader-f16",
      false,
      async () => useGpu("lavapipe", { device: await ownDevice("lavapipe", { features: ["shader-f16"] }) }),
    ],
  ])("mixed precision on %s", (_, matrices, start) => {
    test("skips an overflowed step with no readback, and then follows float32", async () => {
      await k.init({ device: "cpu" });
      const exact = await classifier().losses(12);
      const backend = await start();
      expect(k.deviceInfo().features.subgroupMatrices.enabled).toBe(matrices);

      const mixed = await classifier({ precision: "mixed-float16" }).losses(12);
      expect(worstError(mixed, exact)).toBeLessThan(5e-3);
      expect(worstError(mixed, exact), "float16 leaves a trace").toBeGreaterThan(2e-6);

      const { model, scaler, step, losses } = classifier({ precision: "mixed-float16", initScale: 2 ** 28 });
      const initial = await numbers(model.parameters());
      await losses(2);
      expect(await costOf(backend, () => step() && nextMacrotask())).toMatchObject(ONE_SUBMIT);
      expect([await scaler.getScale(), await numbers(model.parameters())]).toEqual([2 ** 25, initial]);
      expect((await losses(25)).at(-1)).toBeLessThan(exact[0] / 2);
    });
  });
}
