import { cpSync, existsSync, statSync } from "node:fs";
import { initMpi } from "@kindling/distributed-mpi";
import { data, init, io, ModelCheckpoint, manualSeed, metrics, ProgressBar, Trainer } from "kindling";
import { CLASSES, Classifier } from "./classifier.ts";
import { type Flags, HELP, parseFlags } from "./flags.ts";

const SAVE_EVERY_N_STEPS = 100;

async function run({ recipe, data: folder, device: wanted, out, resume, json }: Flags): Promise<void> {
  const mpi = await initMpi({ quiet: true });
  const { train, test } = await data.loadIdxFolder(folder);
  for (const dataset of [train, test]) checkDataset(folder, dataset);
  const { device, info } = await init({ device: wanted, threads: mpi.threads });
  const ranks = mpi.worldSize;
  const workers = `${info.threads ? `, ${info.threads} threads` : ""}${ranks > 1 ? `, on each of ${ranks} ranks` : ""}`;
  if (mpi.rank === 0) console.log(`Training on ${device}: ${info.description}${workers}`);

  const started = performance.now();
  manualSeed(recipe.seed);
  const model = new Classifier(recipe);
  const saver = new ModelCheckpoint({ everyNTrainSteps: SAVE_EVERY_N_STEPS, saveTopK: 0, saveLast: true });
  const trainer = new Trainer({
    communicator: mpi,
    maxEpochs: recipe.epochs,
    defaultRootDir: out,
    callbacks: [saver, new ProgressBar({ unit: "images" })],
    enableModelSummary: false,
  });
  const trainLoader = new data.DataLoader(train, { batchSize: recipe.batchSize, shuffle: true });
  await trainer.fit(model, trainLoader, { ckptPath: resume ? "last" : undefined });
  const [{ accuracy }] = await trainer.test(model, new data.DataLoader(test, { batchSize: 250 }));
  const seconds = Math.round(performance.now() - started) / 1000;
  const confusion = await model.confusion.compute();
  if (mpi.rank !== 0) return;
  const path = `${out}/model.safetensors`;
  const earlier =
    existsSync(path) && `${out}/earlier/${statSync(path).mtime.toISOString().replaceAll(":", "-")}.safetensors`;
  if (earlier) cpSync(path, earlier);
  await io.saveSafetensors(path, model.net.stateDict());

  console.log(`\n${metrics.formatConfusionMatrix(confusion)}\n`);
  console.log(`Test accuracy: ${(100 * accuracy).toFixed(2)}% after ${seconds.toFixed(1)} s`);
  console.log(`Weights: ${path}\nCheckpoint: ${saver.lastModelPath}`);
  if (earlier) console.log(`Earlier weights: ${earlier}`);
  if (json) console.log(JSON.stringify({ accuracy, seconds, device, threads: info.threads ?? null, ranks }));
}

function checkDataset(folder: string, dataset: data.IdxDataset): void {
  if (dataset.length === 0) throw new Error(`${folder}: one of its files holds no images`);
  const [height, width] = dataset.get(0)[0].shape.slice(1);
  if (height !== 28 || width !== 28) throw new Error(`${folder}: the images are ${width} x ${height}, not 28 x 28`);
  const stray = dataset.labels.find((label) => label >= CLASSES);
  if (stray !== undefined) throw new Error(`${folder}: has the label ${stray}, but the model has ${CLASSES} classes`);
}

try {
  const flags = parseFlags(process.argv.slice(2));
  if (flags.help) console.log(HELP);
  else await run(flags);
} catch (error) {
  console.error(`mnist: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
