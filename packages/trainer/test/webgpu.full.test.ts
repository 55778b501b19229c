import { canTestOn, type SoftwareAdapter, testBackendOptions, useSoftwareAdapter } from "@kindling/adapters";
import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { decodeSafetensors, storage } from "@kindling/io";
import * as nn from "@kindling/nn";
import { SGD } from "@kindling/optim";
import { full, manualSeed, randn, type Tensor, useBackend } from "@kindling/tensor";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { loadCheckpoint, ModelCheckpoint, type Trainer, type TrainerOptions } from "../src/index.ts";
import { testFailedBatches } from "./support/failures.ts";
import { batchesOf, NOISY_OPTIONS, noisy, quiet, repeated, Slope, weightsOf } from "./support/models.ts";
import { onRanks } from "./support/ranks.ts";
import { scratch } from "./support/scratch.ts";

const cpu = await createCpuBackend({ threads: 1 });

async function useGpu(adapter: SoftwareAdapter) {
  useSoftwareAdapter(adapter);
  const backend = await createWebGpuBackend(testBackendOptions);
  useBackend(backend);
  return backend;
}

describe.runIf(canTestOn("swiftshader"))("on SwiftShader", () => {
  test("a checkpoint written on the CPU, inside an epoch and a window, resumes here", async () => {
    useBackend(cpu);
    const [path, [whole, ...loaders]] = [`${scratch()}/cpu.ckpt`, noisy()];
    let batches = 0;
    const onCpu = quiet({
      ...NOISY_OPTIONS,
      callbacks: [{ onTrainBatchEnd: (t) => ++batches === 8 && t.saveCheckpoint(path) }],
    });
    await onCpu.fit(whole, ...loaders);

    await useGpu("swiftshader");
    const [[resumed, ...gpuLoaders], onGpu] = [noisy(99), quiet(NOISY_OPTIONS)];
    await onGpu.fit(resumed, ...gpuLoaders, { ckptPath: path });
    expect(resumed.parameters()[0].device).toBe("webgpu");
    const near = (value: number) => expect.closeTo(value, 3);
    for (const name of ["net.0.weight", "net.4.weight"]) {
      expect((await weightsOf(resumed))[name]).toEqual((await weightsOf(whole))[name].map(near));
    }
    for (const name of ["loss_epoch", "error"])
      expect(onGpu.callbackMetrics[name]).toEqual(near(onCpu.callbackMetrics[name]));
  });

  test("batches on the CPU are copied to the module's device, and the copies freed", async () => {
    useBackend(cpu);
    const batches = batchesOf(1, 2);
    await useGpu("swiftshader");
    const seen: Tensor[] = [];
    const model = new Slope({ onTrainBatchStart: (x: Tensor) => seen.push(x) });
    await quiet().fit(model, batches);
    expect([await model.w.item(), ...[...seen, ...batches].map((x) => x.isDisposed)]).toEqual([
      -2,
      true,
      true,
      false,
      false,
    ]);
  });

  test("a step reads once however much it logs, and two steps are in flight, never more", async () => {
    const backend = await useGpu("swiftshader");
    const read = backend.read.bind(backend);
    const [inFlight, count] = [[] as number[], { started: 0, done: 0 }];
    const spy = vi.spyOn(backend, "read").mockImplementation(async (...args) => {
      const [bytes] = await Promise.all([read(...args), new Promise((resolve) => setTimeout(resolve, 20))]);
      count.done++;
      return bytes;
    });
    const model = new Slope({
      trainingStep(x: Tensor) {
        inFlight.push(++count.started - count.done);
        this.logDict({ a: x.mean(), b: this.w, c: x.sum() }, { onEpoch: true });
        return this.w.mul(x.mean());
      },
    });
    await quiet({ logEveryNSteps: 1 }).fit(model, repeated(12));
    // One more at the end, which checks the weights.
    expect([spy.mock.calls.length, Math.max(...inFlight)]).toEqual([12 + 1, 2]);
  });

  test("a loss that is not finite, whose value is still on its way, stops the save after it", async () => {
    await useGpu("swiftshader");
    const saver = new ModelCheckpoint({ everyNTrainSteps: 1, saveLast: true });
    const fitting = quiet({ defaultRootDir: scratch(), callbacks: [saver] }).fit(
      new Slope(),
      batchesOf(2, Infinity, 1),
    );
    await expect(fitting).rejects.toThrow("loss is -Infinity at step 1");
    expect((await loadCheckpoint(saver.lastModelPath as string)).globalStep).toBe(1);
  });

  test("destroying the device in the middle of fit rejects", async () => {
    const { gpuDevice } = await useGpu("swiftshader");
    const model = new Slope({ onTrainBatchEnd: (_, __, batchIdx) => batchIdx === 2 && gpuDevice.destroy() });
    await expect(quiet({ maxEpochs: -1 }).fit(model, repeated(9))).rejects.toThrow(/device was lost|destroyed/);
  });
});

describe.runIf(canTestOn("lavapipe"))("failed batches on lavapipe", () => {
  beforeAll(async () => void (await useGpu("lavapipe")));
  testFailedBatches();
});

/** The scale that a checkpoint of the trainer's last fit would hold. */
async function lossScaleOf(trainer: Trainer) {
  const path = `${scratch()}/scale.ckpt`;
  await trainer.saveCheckpoint(path);
  return trainer.isGlobalZero
    ? decodeSafetensors(await storage.read(path)).tensors["training/scaler/scale"]?.data[0]
    : null;
}

describe.runIf(canTestOn("lavapipe"))("mixed precision on lavapipe", () => {
  async function trained(options: TrainerOptions, lossFactor: number, ckptPath?: string) {
    manualSeed(0);
    const [layer, batches] = [new nn.Linear(16, 16), [randn([16, 16]), full([16, 16], 0.5)]];
    const model = new Slope({
      trainingStep: (x: Tensor) => layer.forward(x).square().mean().mul(lossFactor),
      configureOptimizers: () => new SGD(layer.parameters(), { lr: 0.1 / lossFactor }),
    });
    const before = (await weightsOf(layer)).weight;
    const trainer = quiet({ precision: "mixed-float16", gradientClipVal: 0.5 * lossFactor, ...options });
    await trainer.fit(Object.assign(model, { layer }), batches, { ckptPath });
    return {
      before,
      after: (await weightsOf(layer)).weight,
      scale: await lossScaleOf(trainer),
    };
  }

  test("it follows float32, with clipping after unscaling", async () => {
    await useGpu("lavapipe");
    const [mixed, exact] = [await trained({ maxSteps: 4 }, 1), await trained({ maxSteps: 4, precision: "float32" }, 1)];
    expect(mixed.after).toEqual(exact.after.map((value: number) => expect.closeTo(value, 3)));
    expect(mixed.after).not.toEqual(exact.after);
  });

  test("a gradient that overflows on one rank makes all skip the step, and lower the scale", async () => {
    await useGpu("lavapipe");
    const ranks = await onRanks(2, async (communicator) => {
      const [model, trainer] = [new Slope(), quiet({ communicator, precision: "mixed-float16" })];
      await trainer.fit(model, batchesOf(1, 1e36, 1, 3));
      return [await model.w.item(), await lossScaleOf(trainer)];
    });
    expect(ranks).toEqual([
      [1 - 2, 2 ** 15],
      [1 - 2, null],
    ]);
  });

  test("an overflowed step is skipped, and the lowered scale survives a resume", async () => {
    const root = scratch();
    const skipped = await trained({ maxSteps: 3, defaultRootDir: root }, 4096);
    expect([skipped.after, skipped.scale]).toEqual([skipped.before, 2 ** 13]);
    const whole = await trained({ maxSteps: 16 }, 4096);
    expect(whole.after).not.toEqual(whole.before);
    expect(await trained({ maxSteps: 16, defaultRootDir: root }, 4096, "last")).toEqual(whole);
  });
});
