// The cnn workload as a user would write it: a data loader and `Trainer.fit`, with its logger and checkpoints.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { data, nn, optim, randint, randn, synchronize, type Tensor, Trainer, TrainingModule } from "kindling";
import type { Job, Library, Setup } from "../library.ts";
import { CLASSES, type Sizes } from "../workloads.ts";
import { start as startBare } from "./library.ts";
import { cnn } from "./models/index.ts";

/** An epoch is this many copies of one batch, so that the loss falls as in the bare step. */
const BATCHES = 200;

/** Takes one batch of `fit` for each call of `step`, by holding it up in a hook. */
class Stepper extends TrainingModule implements Job {
  net = cnn();
  readonly #begin: () => Promise<unknown>;
  #fitting: Promise<unknown> | undefined;
  #resume = (): void => {};
  #paused = (): void => {};
  #loss: Tensor | undefined;

  constructor(fit: (module: Stepper) => Promise<unknown>) {
    super();
    this.#begin = (): Promise<unknown> => fit(this);
  }

  override trainingStep([x, y]: [Tensor, Tensor]): Tensor {
    const loss = nn.crossEntropy(this.net.forward(x), y);
    this.log("trainLoss", loss);
    return loss;
  }

  override configureOptimizers(): optim.Adam {
    return new optim.Adam(this.parameters(), { lr: 1e-3 });
  }

  override onTrainBatchEnd(loss: unknown): Promise<void> {
    this.#loss = loss as Tensor;
    return new Promise((resume: () => void): void => {
      this.#resume = resume;
      this.#paused();
    });
  }

  async step(): Promise<void> {
    const paused = new Promise<void>((pause: () => void): void => {
      this.#paused = pause;
    });
    this.#resume();
    this.#fitting ??= this.#begin();
    await Promise.race([paused, this.#fitting]);
  }

  async finish(): Promise<number> {
    const [loss] = await Promise.all([this.#loss?.item(), synchronize()]);
    return Number(loss);
  }
}

async function fitCnn({ batch }: Sizes["cnn"]): Promise<Job> {
  const dataset = data.fromArrays([randn([batch, 1, 28, 28]), randint(CLASSES, [batch])]);
  const rows = Array.from({ length: BATCHES * batch }, (_, i: number): number => i % batch);
  const loader = new data.DataLoader(data.subset(dataset, rows), { batchSize: batch });
  const defaultRootDir = mkdtempSync(join(tmpdir(), "kindling-bench-"));
  process.on("exit", (): void => rmSync(defaultRootDir, { recursive: true }));
  const trainer = new Trainer({ maxEpochs: -1, defaultRootDir, enableModelSummary: false });
  return new Stepper((module: Stepper): Promise<unknown> => trainer.fit(module, loader));
}

export async function start(setup: Setup): Promise<Library> {
  const { description } = await startBare(setup);
  return { builders: { cnn: fitCnn }, description };
}
