import { mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { data, init, io, memoryUsage, Trainer } from "kindling";
import { expect, test } from "vitest";
import { Classifier } from "../src/classifier.ts";
import { parseFlags } from "../src/flags.ts";
import { scratch, start, writeDataset } from "./support.ts";

await init({ device: "cpu" });
const folder = writeDataset("stripes", 400, 50);

test("it trains on a folder of IDX files, reports, and saves the weights without losing earlier ones", async () => {
  const out = join(scratch, "out");
  mkdirSync(out);
  writeFileSync(join(out, "model.safetensors"), "earlier weights");
  const { code, stdout, stderr } = await start("--data", folder, "--batch-size=8", "--out", out, "--json").ended;
  expect(stderr).toMatch(/Epoch 1\/1 {2}50\/50 {2}[\d.]+ images\/s .* loss \d/);
  expect(code).toBe(0);
  const result = JSON.parse(stdout.trimEnd().split("\n").at(-1) as string);
  expect(result).toEqual({
    accuracy: 1,
    seconds: expect.any(Number),
    device: "cpu",
    threads: expect.any(Number),
    ranks: 1,
  });
  expect(stdout).toContain("Test accuracy: 100.00%");
  const { tensors } = await io.loadSafetensors(join(out, "model.safetensors"));
  expect(tensors["9.weight"].shape).toEqual([128, 3136]);
  expect(readFileSync(/Earlier weights: (.*)/.exec(stdout)?.[1] as string, "utf8")).toBe("earlier weights");
});

test.each([
  ["missing", "t10k-labels-idx1-ubyte", (path: string) => rmSync(`${path}.gz`)],
  ["truncated", "train-images-idx3-ubyte", (path: string) => truncateSync(path, 1000)],
])("a %s file gets a one-line error that names it", async (name, file, damage) => {
  const damaged = writeDataset(name, 10, 10);
  damage(join(damaged, file));
  const { code, stderr } = await start("--data", damaged, "--out", join(scratch, "unused")).ended;
  expect(code).toBe(1);
  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringContaining(file)]);
});

test("bad flags are named", () => {
  expect(() => parseFlags(["--epochs", "1.5"])).toThrow('--epochs must be a whole number of 1 or more, not "1.5"');
  expect(() => parseFlags(["--batch-size", "0"])).toThrow("--batch-size");
  expect(() => parseFlags(["--device", "tpu"])).toThrow("auto, cpu or webgpu");
  expect(() => parseFlags(["--epoch", "2"])).toThrow("--epoch");
});

test("the default data is MNIST", async () => {
  const { train, test } = await data.loadIdxFolder(parseFlags([]).data);
  expect([train.length, test.length]).toEqual([60_000, 10_000]);
});

test("device memory is flat from the third step to the last, through checkpoints", async () => {
  // The earlier tests' models must not be collected part-way through.
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  await setTimeout(50);
  const used: number[] = [];
  const watcher = {
    async onTrainBatchEnd(trainer: Trainer) {
      used.push(memoryUsage().usedBytes);
      if (trainer.globalStep % 5 === 0) await trainer.saveCheckpoint(join(scratch, "flat.ckpt"));
    },
  };
  const options = { maxEpochs: 1, limitTrainBatches: 20, defaultRootDir: scratch, callbacks: [watcher] };
  const loader = new data.DataLoader((await data.loadIdxFolder(folder)).train, { batchSize: 8, shuffle: true });
  const model = new Classifier({ epochs: 1, batchSize: 8, seed: 0 });
  await new Trainer({ ...options, enableProgressBar: false, enableModelSummary: false }).fit(model, loader);
  expect(used.slice(2)).toEqual(Array(18).fill(used[2]));
});

test("the quick start runs as written, with every default", async () => {
  writeDataset("mnist", 640, 50);
  const before = process.cwd();
  process.chdir(scratch);
  try {
    await import("./quick-start.ts");
  } finally {
    process.chdir(before);
  }
  const run = join(scratch, "kindling_logs/version_0");
  expect(readdirSync(join(run, "checkpoints"))).toEqual(["epoch=2-step=30.ckpt"]);
  const [header, ...rows] = readFileSync(join(run, "metrics.csv"), "utf8").trimEnd().split("\n");
  expect([header, rows.at(-1)]).toEqual(["epoch,step,valAccuracy", "2,29,1"]);
});
