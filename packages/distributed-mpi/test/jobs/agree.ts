// Arguments: a folder, and "cpu" or "webgpu". Each rank leaves what it saw in the folder, as RANK.json.
import { writeFileSync } from "node:fs";
import { testBackendOptions } from "@kindling/adapters";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { type Communicator, data, getRandomState, init, manualSeed, type Trainer, useBackend } from "kindling";
import { initMpi } from "../../src/index.ts";
import { Classifier, points, quiet } from "./classifier.ts";

const [folder, device] = process.argv.slice(2);
const mpi = await initMpi();
const { rank, localRank, threads } = mpi;
const unseeded = getRandomState();
if (device === "cpu") await init({ device, threads });
else useBackend(await createWebGpuBackend(testBackendOptions));

async function collectives() {
  const results = [];
  for (const Type of [Uint8Array, Int32Array, Float32Array, Float64Array]) {
    const [sum, min, max, sent] = Array.from({ length: 4 }, () => Type.of(99, 1 + rank, 200 * rank, 99));
    await mpi.allReduce(sum.subarray(1, 3), "sum");
    await mpi.allReduce(min, "min");
    await mpi.allReduce(max, "max");
    await mpi.broadcast(sent, 1);
    const gathered = await mpi.allGather(new Type(2 * rank).fill(7));
    results.push([sum, min, max, sent, ...gathered].map((array) => [...array]));
  }
  const large = new Float32Array(2 ** 20).fill(rank + 1);
  await mpi.allReduce(large, "sum");
  const mismatch = await mpi.allReduce(new Float32Array(1 + rank), "sum").catch((error) => error.message);
  return { results, large: [...new Set(large)], mismatch };
}

async function plain(batchSize: number, communicator?: Communicator) {
  manualSeed(communicator ? rank : 0);
  const model = new Classifier(false);
  const trainer = quiet({ communicator, maxEpochs: 2, gradientClipVal: 0.2 });
  const validation = (length: number) => new data.DataLoader(points(length, 0.5), { batchSize: 25 });
  await trainer.fit(model, new data.DataLoader(points(256), { batchSize, shuffle: true }), validation(101));
  const logged = trainer.callbackMetrics;
  const [ofOneSample] = await trainer.validate(model, validation(1));
  return { weights: await model.weights(), logged, ofOneSample, device: model.parameters()[0].device };
}

async function noisy(name: string, abortAfter?: number, ckptPath?: string) {
  manualSeed(ckptPath ? 5 : 1);
  const [model, controller] = [new Classifier(true), new AbortController()];
  const onTrainBatchEnd = ({ progress }: Trainer) => rank === 1 && progress.batch === abortAfter && controller.abort();
  const options = { communicator: mpi, maxEpochs: 2, accumulateGradBatches: 2, callbacks: [{ onTrainBatchEnd }] };
  const trainer = quiet({ ...options, defaultRootDir: `${folder}/${name}` });
  const loader = new data.DataLoader(points(63), { batchSize: 8, shuffle: true });
  const failure = await trainer.fit(model, loader, { signal: controller.signal, ckptPath }).catch(({ name }) => name);
  return { failure, weights: await model.weights(), logged: trainer.callbackMetrics };
}

const seen = {
  place: { localRank, threads },
  unseeded,
  collectives: await collectives(),
  alone: await plain(64),
  together: await plain(32, mpi),
  whole: await noisy("whole"),
  aborted: await noisy("parts", 3),
  resumed: await noisy("parts", undefined, "last"),
};
writeFileSync(`${folder}/${rank}.json`, JSON.stringify(seen));
