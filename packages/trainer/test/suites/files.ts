import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { decodeSafetensors, encodeSafetensors, storage } from "@kindling/io";
import * as nn from "@kindling/nn";
import { Adam } from "@kindling/optim";
import { getRandomState, ones, randn, type Tensor } from "@kindling/tensor";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadCheckpoint, ModelCheckpoint, NonFiniteError, type TrainerOptions } from "../../src/index.ts";
import { batchesOf, NOISY_OPTIONS, noisy, quiet, repeated, Slope, weightsOf } from "../support/models.ts";
import { checkpointsIn, scratch } from "../support/scratch.ts";

const FIXTURE = fileURLToPath(new URL("../fixtures/version-1.ckpt", import.meta.url));

async function slopeCheckpoint(options: TrainerOptions = { maxSteps: 4 }, weightsOnly = false) {
  const [path, trainer] = [join(scratch(), "slope.ckpt"), quiet(options)];
  await trainer.fit(new Slope(), repeated(3));
  await trainer.saveCheckpoint(path, { weightsOnly });
  return path;
}

test("the version-1 fixture opens, and resumes to where the run that wrote it ended", async () => {
  const { epoch, globalStep, hparams, stateDict } = await loadCheckpoint(FIXTURE);
  expect([epoch, globalStep, hparams, stateDict["net.0.weight"].shape]).toEqual([1, 4, { width: 4 }, [4, 3]]);
  const [[model, ...loaders], trainer] = [noisy(99), quiet({ ...NOISY_OPTIONS, defaultRootDir: scratch() })];
  await trainer.fit(model, ...loaders, { ckptPath: FIXTURE });
  const expected = JSON.parse(readFileSync(FIXTURE.replace(".ckpt", ".json"), "utf8"));
  const near = (value: unknown) => expect.closeTo(value as number, 4);
  expect(trainer.optimizers[0].paramGroups[0].lr).toBe(expected.lr);
  expect([...(await model.stateDict()["net.4.weight"].data())]).toEqual(expected.headWeight.map(near));
  expect(trainer.callbackMetrics.loss_epoch).toEqual(near(expected.lossEpoch));
});

test('as "last", the version-1 fixture is told from other experiments by its hparams', async () => {
  const dirpath = scratch();
  writeFileSync(join(dirpath, "last.ckpt"), readFileSync(FIXTURE));
  const fit = async (hparams: { width: number }) => {
    const [[model, ...loaders], callbacks] = [noisy(), [new ModelCheckpoint({ dirpath })]];
    const trainer = quiet({ ...NOISY_OPTIONS, defaultRootDir: scratch(), callbacks });
    await trainer.fit(Object.assign(model, { hparams }), ...loaders, { ckptPath: "last" });
    return trainer.ckptPath;
  };
  await expect(fit({ width: 5 })).rejects.toThrow("hparams.width was 4, and is now 5");
  expect(await fit({ width: 4 })).toBe(`${dirpath}/last.ckpt`);
});

test("any truncation or changed byte is an error that names the file", async () => {
  const [whole, path] = [readFileSync(FIXTURE), join(scratch(), "damaged.ckpt")];
  const position = fc.nat(whole.length - 1);
  const damaged = fc.oneof(
    position.map((length) => whole.subarray(0, length)),
    fc.tuple(position, fc.integer({ min: 1, max: 255 })).map(([at, bits]) => whole.with(at, whole[at] ^ bits)),
  );
  const isRefused = async (bytes: Uint8Array) => {
    writeFileSync(path, bytes);
    await expect(loadCheckpoint(path)).rejects.toThrow(`cannot load the checkpoint ${path}: `);
  };
  await fc.assert(fc.asyncProperty(damaged, isRefused), { seed: 7, numRuns: 200 });
});

test("a checkpoint that cannot be used says why, and changes nothing", async () => {
  const good = await slopeCheckpoint();
  const bytes = readFileSync(good);
  const { tensors, metadata } = decodeSafetensors(bytes);
  const written = (content: Uint8Array) => {
    const path = join(scratch(), "bad.ckpt");
    writeFileSync(path, content);
    return path;
  };
  const withAdam = {
    configureOptimizers(this: Slope) {
      return new Adam([this.w]);
    },
  };
  const cases: [message: string, path: string, changes?: object, batches?: number, maxEpochs?: number][] = [
    ["truncated", written(bytes.subarray(0, -1))],
    ["checksum does not match", written(bytes.with(-1, 0x55))],
    [
      "version 2, and this release reads up to 1",
      written(encodeSafetensors(tensors, { metadata: { ...metadata, version: "2" } })),
    ],
    ["not a checkpoint", written(encodeSafetensors(tensors))],
    ["cannot read", `${good}.absent`],
    ["holds only weights", await slopeCheckpoint({}, true)],
    ["missing keys: more", good, { more: nn.parameter(ones([2])) }],
    ['this is the state of "SGD"', good, withAdam],
    ["batches in an epoch was 3 when it was saved, and is now 4", good, {}, 4],
    ["past maxEpochs", good, {}, 3, 0],
  ];
  for (const [message, ckptPath, changes, batches = 3, maxEpochs = 9] of cases) {
    const [model, random] = [Object.assign(new Slope(), changes), getRandomState()];
    const before = await weightsOf(model);
    await expect(quiet({ maxEpochs }).fit(model, repeated(batches), { ckptPath })).rejects.toThrow(message);
    expect([await weightsOf(model), getRandomState()], message).toEqual([before, random]);
  }
});

test("state that a file cannot hold is an error that names it", async () => {
  const trainer = quiet({
    defaultRootDir: scratch(),
    callbacks: [{ stateKey: "mine", stateDict: () => ({ seen: new Set() }) }],
  });
  await expect(trainer.fit(new Slope(), repeated(1))).rejects.toThrow("training.callbacks.mine.seen");
  const model = new Slope({ hparams: { activation: Math.tanh } });
  await expect(quiet().fit(model, repeated(1))).rejects.toThrow("hparams.activation");
});

test("a failed write ends the run, and the checkpoint before it stays", async () => {
  const [root, saver, { write }] = [scratch(), new ModelCheckpoint(), storage];
  const spy = vi.spyOn(storage, "write").mockImplementationOnce(write).mockRejectedValue(new Error("disk full"));
  onTestFinished(() => spy.mockRestore());
  const trainer = quiet({ maxEpochs: 3, defaultRootDir: root, callbacks: [saver] });
  await expect(trainer.fit(new Slope(), repeated(1))).rejects.toThrow("disk full");
  expect(checkpointsIn(root)).toEqual(["epoch=0-step=1.ckpt"]);
  expect((await loadCheckpoint(saver.bestModelPath as string)).globalStep).toBe(1);
});

test.each<[string, RegExp, Partial<Slope>, number[]]>([
  ["loss", /loss is NaN at step 2 \(epoch 0, batch 2\).*detectAnomaly/, {}, [1, 1, Number.NaN, 1]],
  [
    "gradient, under a finite loss,",
    /w is not finite after step 3.*detectAnomaly/,
    {
      trainingStep(this: Slope, x: Tensor) {
        return this.w.sub(this.w.detach()).add(x.mean()).sqrt();
      },
    },
    [1, 1, 0, 1],
  ],
])("a %s that is not finite ends the run, and replaces no checkpoint", async (_, message, hooks, values) => {
  const [root, saver] = [scratch(), new ModelCheckpoint({ everyNTrainSteps: 1, saveLast: true })];
  const trainer = quiet({ defaultRootDir: root, callbacks: [saver] });
  await expect(trainer.fit(new Slope(hooks), batchesOf(...values))).rejects.toThrow(message);
  await expect(trainer.saveCheckpoint(saver.lastModelPath as string)).rejects.toThrow(NonFiniteError);
  expect(checkpointsIn(root)).toEqual(["epoch=0-step=2.ckpt", "last.ckpt"]);
  expect((await loadCheckpoint(saver.lastModelPath as string)).globalStep).toBe(2);
});

test("with detectAnomaly on, no error advises turning it on", async () => {
  const model = new Slope({ trainingStep: (x: Tensor) => x.mean(), automaticOptimization: false });
  const error = await quiet({ detectAnomaly: true }).fit(model, batchesOf(Infinity)).catch(String);
  expect(error).toMatch(/Infinity|infinit/);
  expect(error).not.toMatch(/run with detectAnomaly/i);
});

test("detectAnomaly names the op", async () => {
  const model = new Slope({
    trainingStep() {
      return this.w.neg().log();
    },
  });
  await expect(quiet({ detectAnomaly: true }).fit(model, repeated(1))).rejects.toThrow(/log.*first NaN/s);
});

test("a checkpoint holds quantised weights as their blocks, and they resume", async () => {
  const make = () => Object.assign(new Slope(), { base: nn.parameter(randn([256, 256]).quantize("int4")) });
  const [path, trainer, saved, resumed] = [join(scratch(), "slope.ckpt"), quiet({ maxSteps: 2 }), make(), make()];
  await trainer.fit(saved, repeated(3));
  await trainer.saveCheckpoint(path);
  expect(readFileSync(path).length).toBeLessThan(256 * 256);
  await quiet({ maxSteps: 3 }).fit(resumed, repeated(3), { ckptPath: path });
  expect([resumed.base.quantization, await resumed.base.eq(saved.base).all().item()]).toEqual(["int4", 1]);
});
