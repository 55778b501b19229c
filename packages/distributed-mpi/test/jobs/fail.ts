// Arguments: a folder, and how rank 1 ends at step 3 of a run that is otherwise endless.
import { data, init, ModelCheckpoint, type Trainer } from "kindling";
import { initMpi } from "../../src/index.ts";
import { Classifier, points, quiet } from "./classifier.ts";

const [defaultRootDir, how] = process.argv.slice(2);
const mpi = await initMpi();
await init({ device: "cpu", threads: 1 });

function onTrainBatchEnd({ globalStep }: Trainer) {
  if (mpi.rank !== 1 || globalStep !== 3) return;
  if (how === "throw") throw new Error("the disk is on fire");
  if (how === "exit") process.exit(0);
  process.kill(process.pid, how);
}

const callbacks = [{ onTrainBatchEnd }, new ModelCheckpoint({ everyNTrainSteps: 2, saveTopK: 0, saveLast: true })];
const trainer = quiet({ communicator: mpi, maxEpochs: -1, defaultRootDir, callbacks });
await trainer.fit(new Classifier(false), new data.DataLoader(points(64), { batchSize: 4 }));
