import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { DataLoader, fromFunction } from "@kindling/data";
import * as nn from "@kindling/nn";
import { Adam, ChainedScheduler, CosineAnnealingLR, ExponentialLR } from "@kindling/optim";
import { manualSeed } from "@kindling/tensor";
import { expect, test } from "vitest";
import { CsvLogger, EarlyStopping, loadCheckpoint, ModelCheckpoint, type TrainerOptions } from "../../src/index.ts";
import { quiet, repeated, Slope } from "../support/models.ts";
import { captured, scratch } from "../support/scratch.ts";

function filesIn(root: string) {
  const paths = readdirSync(root, { recursive: true }).map((name) => join(root, String(name)));
  return paths.map((path) => [path, statSync(path).isFile() && readFileSync(path, "hex")]);
}

test("fits and tests that start together get a folder each, and a prediction none", async () => {
  const root = scratch();
  const trainers = [0, 1, 2, 3, 4].map(() => quiet({ logger: true, defaultRootDir: root }));
  await Promise.all([
    ...[0, 1, 2].map((run) => trainers[run].fit(new Slope({ hparams: { run } }), repeated(2))),
    trainers[3].validate(new Slope(), repeated(1)),
    trainers[4].predict(new Slope({ predictStep: () => 1 }), repeated(1)),
  ]);
  expect([new Set(trainers.slice(0, 4).map(({ logDir }) => logDir)).size, readdirSync(root).length]).toEqual([4, 4]);
  for (const run of [0, 1, 2]) {
    expect((await loadCheckpoint(trainers[run].checkpointCallback?.bestModelPath as string)).hparams).toEqual({ run });
  }
});

test.each<[string, (folder: string) => TrainerOptions]>([
  ["the run's folder", (folder) => ({ defaultRootDir: folder })],
  ["a dirpath", (dirpath) => ({ defaultRootDir: scratch(), callbacks: [new ModelCheckpoint({ dirpath })] })],
  ["a logger's dir", (dir) => ({ logger: new CsvLogger({ dir }), defaultRootDir: scratch() })],
])("%s is refused to a second run while the first lives, and not afterwards", async (_, optionsFor) => {
  captured("warnings");
  const folder = scratch();
  const second = () =>
    quiet({ ...optionsFor(folder), maxEpochs: 3 }).fit(new Slope(), repeated(1), { ckptPath: "last" });
  const refusals: unknown[] = [];
  const model = new Slope({ onTrainEnd: () => second().catch((error) => refusals.push(error.message)) });
  await quiet(optionsFor(folder)).fit(model, repeated(1));
  expect(refusals).toEqual([expect.stringContaining(`another run is writing to ${folder}`)]);
  await second();
});

test.each<[string, (folder: string) => TrainerOptions]>([
  ["defaultRootDir", (folder) => ({ defaultRootDir: folder })],
  ["dirpath", (dirpath) => ({ defaultRootDir: scratch(), callbacks: [new ModelCheckpoint({ dirpath })] })],
  ["logger's dir", (dir) => ({ logger: new CsvLogger({ dir }) })],
])("a %s that cannot be written is found before the first step", async (_, optionsFor) => {
  const file = join(scratch(), "file");
  writeFileSync(file, "");
  const model = new Slope();
  await expect(quiet(optionsFor(join(file, "run"))).fit(model, repeated(3))).rejects.toThrow(file);
  expect(await model.w.item()).toBe(1);
});

interface Experiment {
  hparams?: Record<string, unknown>;
  layer?: nn.Module;
  optimizer?: object;
  gamma?: number;
  samples?: number;
  batchSize?: number;
  options?: TrainerOptions;
}

async function fitLast(
  root: string,
  {
    hparams = { name: "A" },
    layer = new nn.Dropout(),
    optimizer,
    gamma = 0.5,
    samples = 8,
    batchSize = 2,
    options,
  }: Experiment,
  ckptPath = "last",
) {
  const model = new Slope({
    hparams,
    configureOptimizers() {
      const adam = new Adam([this.w], { lr: 0.1, ...optimizer });
      const cosine = new CosineAnnealingLR(adam, { tMax: this.trainer.estimatedSteppingBatches });
      return { optimizer: adam, lrScheduler: new ChainedScheduler([new ExponentialLR(adam, { gamma }), cosine]) };
    },
    onTrainBatchEnd() {
      // What a run changes as it goes does not make it another experiment.
      this.hparams = { ...hparams, step: this.trainer.globalStep };
      this.trainer.optimizers[0].paramGroups[0].lr *= 0.9;
    },
  });
  const loader = new DataLoader(
    fromFunction(samples, (i) => i + 0.5),
    { batchSize },
  );
  const trainer = quiet({ maxEpochs: 2, logger: true, logEveryNSteps: 1, defaultRootDir: root, ...options });
  await trainer.fit(Object.assign(model, { layer }), loader, { ckptPath });
  return trainer;
}

test.each<[Experiment, string]>([
  [{ hparams: { name: "B" } }, 'hparams.name was "A", and is now "B"'],
  [{ hparams: { name: "A", layers: [4] } }, "hparams.layers.0 was absent, and is now 4"],
  [{ optimizer: { lr: 0.001 } }, "optimizers.0.0.lr was 0.1, and is now 0.001"],
  [{ optimizer: { betas: [0.5, 0.999] } }, "betas.0 was 0.9, and is now 0.5"],
  [{ layer: new nn.Tanh() }, 'layers.layer.class was "Dropout", and is now "Tanh"'],
  [{ layer: new nn.Dropout({ p: 0.1 }) }, "layers.layer.p was 0.5, and is now 0.1"],
  [{ gamma: 0.9 }, "schedulers.0.0.gamma was 0.5, and is now 0.9"],
  [{ samples: 20 }, "data.batches was 4, and is now 10"],
  [{ batchSize: 4 }, "data.batchSize was 2, and is now 4"],
  [{ options: { gradientClipVal: 1 } }, "gradientClipVal was 0, and is now 1"],
])('"last" refuses another experiment, says what differs and touches nothing: %j', async (other, message) => {
  captured("warnings");
  const root = scratch();
  const { checkpointCallback } = await fitLast(root, {});
  const before = filesIn(root);
  await expect(fitLast(root, other)).rejects.toThrow(message);
  expect(filesIn(root)).toEqual(before);
  const longer = { ...other, options: { ...other.options, maxEpochs: 3 } };
  expect((await fitLast(scratch(), longer, checkpointCallback?.bestModelPath as string)).globalStep).toBeGreaterThan(8);
  expect((await fitLast(root, { options: { maxEpochs: 3 } })).globalStep).toBe(12);
});

const savingBy = (options: object) => ({ maxEpochs: 3, callbacks: [new ModelCheckpoint(options)] });

test.each([{}, { everyNTrainSteps: 2 }, { monitor: "one", saveLast: true }])(
  '"last" carries a run that crashed on under another seed, saving by %j',
  async (options) => {
    captured("warnings");
    const root = scratch();
    const fit = async (seed: number) => {
      manualSeed(seed);
      const model = new Slope({
        onTrainEpochEnd() {
          this.log("one", 1);
          if (seed === 1 && this.trainer.currentEpoch === 1) throw new Error("crash");
        },
      });
      await quiet({ ...savingBy(options), defaultRootDir: root }).fit(model, repeated(2), { ckptPath: "last" });
      return model.w.item();
    };
    await expect(fit(1)).rejects.toThrow("crash");
    expect(await fit(2)).toBe(-5);
  },
);

test.each<[string, () => TrainerOptions]>([
  ["epochs", () => ({ maxEpochs: 2 })],
  ["steps", () => ({ maxSteps: 3 })],
  ["stopping early", () => ({ maxEpochs: 9, callbacks: [new EarlyStopping("one", { patience: 1 })] })],
  ["time", () => ({ maxEpochs: 9, maxTime: { seconds: 1e-6 } })],
  ["epochs, saving at its last step", () => savingBy({ everyNTrainSteps: 2 })],
  ["epochs, saving before its last step", () => savingBy({ everyNTrainSteps: 4 })],
  ["epochs, saving in some", () => savingBy({ everyNEpochs: 2 })],
  ["epochs, saving the best", () => savingBy({ monitor: "one" })],
])('"last" does not pass off a run that was ended by %s as that of the next seed', async (_, options) => {
  captured("warnings");
  const root = scratch();
  const fit = (seed: number) => {
    manualSeed(seed);
    const model = new Slope({
      onTrainEpochEnd() {
        this.log("one", 1);
      },
    });
    return quiet({ ...options(), logger: true, defaultRootDir: root }).fit(model, repeated(2), { ckptPath: "last" });
  };
  await fit(1);
  const before = filesIn(root);
  await expect(fit(2)).rejects.toThrow("seed was 1, and is now 2");
  expect(filesIn(root)).toEqual(before);
  await fit(1);
});

test("a trainer whose fit saved nothing takes no other run's weights", async () => {
  const options = { defaultRootDir: scratch(), enableCheckpointing: true };
  await quiet(options).fit(new Slope(), repeated(2));
  const [trainer, model] = [
    quiet({ ...options, callbacks: [new ModelCheckpoint({ everyNTrainSteps: 50 })] }),
    new Slope(),
  ];
  await trainer.fit(model, repeated(3));
  for (const ckptPath of ["best", "last"]) {
    await expect(trainer.validate(model, repeated(1), { ckptPath })).rejects.toThrow(`found no "${ckptPath}"`);
  }
});

test("a run may name its own folder in two ways", async () => {
  const dir = scratch();
  const callbacks = [new ModelCheckpoint({ dirpath: relative(".", dir) })];
  await quiet({ logger: new CsvLogger({ dir }), enableCheckpointing: true, callbacks }).fit(new Slope(), repeated(2));
  expect(readdirSync(dir)).toEqual(expect.arrayContaining(["epoch=0-step=2.ckpt", "hparams.json"]));
});

test.each(["has moved", "is spelled otherwise"])(
  "a log whose folder %s drops the rows after its checkpoint",
  async (how) => {
    const before = join(scratch(), "a");
    const after = how === "has moved" ? join(scratch(), "b") : relative(".", before);
    const fit = (defaultRootDir: string, crashAt: number) => {
      const model = new Slope({
        onTrainBatchEnd() {
          this.log("one", 1);
          if (this.trainer.globalStep === crashAt) throw new Error("crash");
        },
      });
      const logger = how === "has moved" || new CsvLogger({ dir: `${defaultRootDir}/log` });
      const options = { defaultRootDir, maxEpochs: 2, logger, logEveryNSteps: 1, enableCheckpointing: true };
      return quiet(options).fit(model, repeated(3), null, { ckptPath: crashAt ? undefined : "last" });
    };
    await expect(fit(before, 6)).rejects.toThrow("crash");
    renameSync(before, after);
    await fit(after, 0);
    const [, ...rows] = readFileSync(`${after}/${how === "has moved" ? "version_0" : "log"}/metrics.csv`, "utf8")
      .trim()
      .split("\n");
    expect([rows.length, new Set(rows).size]).toEqual([6, 6]);
  },
);

test('"best" is the trainer\'s own, also after another has saved to the same dirpath', async () => {
  const [dirpath, model] = [scratch(), new Slope()];
  const [first, second] = [0, 1].map(() =>
    quiet({ enableCheckpointing: true, callbacks: [new ModelCheckpoint({ dirpath })] }),
  );
  await first.fit(model, repeated(2));
  await second.fit(new Slope(), repeated(5));
  await first.validate(model, repeated(1), { ckptPath: "best" });
  expect(first.ckptPath).toBe(`${dirpath}/epoch=0-step=2.ckpt`);
});
