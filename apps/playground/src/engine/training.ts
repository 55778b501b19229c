import { type Callback, type Checkpoint, data, io, loadCheckpoint, manualSeed, Trainer } from "kindling";
import { BATCH_SIZE, EPOCHS, type History, messageOf, type Phase, type Progress, SIDE, STEPS } from "../protocol.ts";
import { Classifier } from "./classifier.ts";
import type { Mnist } from "./mnist.ts";
import { CHECKPOINT, FILE, FOLDER } from "./saved-run.ts";

/** It divides `STEPS`, so that the last step is tested. */
const TEST_EVERY_N_STEPS = 34;
const SAVE_EVERY_MS = 3000;
const REPORT_EVERY_MS = 150;

/** One model's training: it can be paused, and its checkpoint holds the curves too. */
export class Training {
  readonly model: Classifier;
  readonly #mnist: Mnist;
  readonly #onProgress: (progress: Progress) => void;
  readonly #abort = new AbortController();
  #history: History = emptyHistory();
  #phase: Phase = "ready";
  #savedStep: number | null = null;
  #problem: string | null = null;
  #fitting: Promise<void> | null = null;
  /** What a paused loop waits on, and who waits for it to pause. */
  #wake = (): void => {};
  #onRest: (() => void)[] = [];
  #pace = { since: 0, steps: 0 };
  #reportedAt = 0;
  #savedAt = 0;

  constructor(mnist: Mnist, onProgress: (progress: Progress) => void) {
    manualSeed(0);
    this.model = new Classifier();
    this.#mnist = mnist;
    this.#onProgress = onProgress;
  }

  /** Takes up the checkpoint of an earlier visit, if there is one. Only its owner may train or delete it. */
  async restore(isOwner: boolean): Promise<void> {
    await this.#withStorage(async () => {
      if (!(await io.storage.list(FOLDER)).some(({ name }) => name === FILE)) return;
      const { stateDict, extra, globalStep } = await loadCheckpoint(CHECKPOINT);
      this.model.loadStateDict(stateDict);
      this.#history = extra.history as History;
      this.#savedStep = globalStep;
    });
    if (!isOwner) return this.#enter("elsewhere");
    this.#enter(this.#savedStep === null ? "ready" : this.#savedStep < STEPS ? "paused" : "finished");
  }

  start(): void {
    if (!["ready", "paused", "failed"].includes(this.#phase)) return;
    if (this.#phase === "failed") this.#problem = null;
    this.#pace = { since: 0, steps: 0 };
    this.#enter("starting");
    this.#wake();
    this.#fitting ??= this.#fit().then(
      () => this.#enter("finished"),
      (error: unknown) => this.#fail(error),
    );
  }

  /** Resolves once the step under way has ended and the checkpoint is saved. */
  async pause(): Promise<void> {
    if (!["starting", "training", "pausing"].includes(this.#phase)) return;
    this.#enter("pausing");
    await new Promise<void>((resolve) => this.#onRest.push(resolve));
  }

  /** Resolves once every step is saved. Until the first has ended, there is nothing to wait for. */
  async leave(): Promise<void> {
    if (this.#history.step > (this.#savedStep ?? 0)) await this.pause();
  }

  /** Ends it for good, and deletes its checkpoint. */
  async discard(): Promise<void> {
    this.#abort.abort();
    this.#wake();
    await this.#fitting;
    await this.#withStorage(() => io.storage.remove(CHECKPOINT));
  }

  async #fit(): Promise<void> {
    const [train, test] = await Promise.all([this.#mnist.load("train"), this.#mnist.load("t10k")]);
    // After a failure with no checkpoint, the count of steps starts again.
    if (this.#savedStep === null) this.#history = emptyHistory();
    // Shifted copies teach it digits that are off centre, as drawn ones are.
    const shifted = data.map(train, ([image, label], random): [data.Image, bigint] => [
      data.randomCrop(image, SIDE, random, { padding: 2 }),
      label,
    ]);
    const trainer = new Trainer({
      maxEpochs: EPOCHS,
      valCheckInterval: TEST_EVERY_N_STEPS,
      checkValEveryNEpoch: null,
      numSanityValSteps: 0,
      logEveryNSteps: 1,
      logger: { logMetrics: (values, step) => this.#record(values, step + 1) },
      callbacks: [this.#callback()],
      enableCheckpointing: false,
      enableProgressBar: false,
      enableModelSummary: false,
    });
    await trainer.fit(
      this.model,
      new data.DataLoader(shifted, { batchSize: BATCH_SIZE, shuffle: true, dropLast: true }),
      new data.DataLoader(test, { batchSize: 250 }),
      { ckptPath: this.#savedStep === null ? undefined : CHECKPOINT, signal: this.#abort.signal },
    );
    await this.#save(trainer);
  }

  #callback(): Callback {
    const { confusion } = this.model;
    return {
      onTrainBatchEnd: (trainer) => this.#afterStep(trainer),
      onValidationEpochStart: () => confusion.reset(),
      onValidationEpochEnd: async (): Promise<void> => {
        this.#history.confusion = await confusion.compute();
      },
      onSaveCheckpoint: (_trainer, _module, { extra }: Checkpoint): void => {
        extra.history = structuredClone(this.#history);
      },
      onLoadCheckpoint: (_trainer, _module, { extra }: Checkpoint): void => {
        this.#history = extra.history as History;
      },
    };
  }

  #record(values: Record<string, number>, step: number): void {
    for (const name of ["trainLoss", "testLoss", "accuracy"] as const) {
      if (name in values) this.#history[name].push({ x: step, y: values[name] });
    }
  }

  async #afterStep(trainer: Trainer): Promise<void> {
    const now = performance.now();
    this.#history.step = trainer.globalStep;
    if (this.#phase === "starting") {
      // The first step pays for compiling, so the pace is taken from here on.
      this.#pace.since = this.#savedAt = now;
      return this.#enter("training");
    }
    this.#pace.steps++;
    if (now - this.#reportedAt > REPORT_EVERY_MS) this.#report();
    if (this.#phase === "pausing" || now - this.#savedAt > SAVE_EVERY_MS) await this.#save(trainer);
    if (this.#phase !== "pausing" || this.#abort.signal.aborted) return;
    this.#enter("paused");
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
  }

  async #save(trainer: Trainer): Promise<void> {
    await trainer.flushLogs();
    await this.#withStorage(async () => {
      await trainer.saveCheckpoint(CHECKPOINT);
      this.#savedStep = trainer.globalStep;
    });
    this.#savedAt = performance.now();
  }

  /** Training goes on where storage is full or refused, as in some private windows. */
  async #withStorage(use: () => Promise<void>): Promise<void> {
    try {
      await use();
      this.#problem = null;
    } catch (error) {
      this.#problem = `The checkpoint is unavailable: ${messageOf(error)}`;
    }
  }

  #fail(error: unknown): void {
    this.#fitting = null;
    this.#problem = `Training failed: ${messageOf(error)}`;
    this.#enter("failed");
  }

  #enter(phase: Phase): void {
    this.#phase = phase;
    this.#report();
    if (phase !== "pausing") for (const resolve of this.#onRest.splice(0)) resolve();
  }

  #report(): void {
    if (this.#abort.signal.aborted) return;
    this.#reportedAt = performance.now();
    this.#onProgress({
      phase: this.#phase,
      history: this.#history,
      imagesPerSecond: (1000 * BATCH_SIZE * this.#pace.steps) / (this.#reportedAt - this.#pace.since),
      savedStep: this.#savedStep,
      problem: this.#problem,
    });
  }
}

function emptyHistory(): History {
  return { step: 0, trainLoss: [], testLoss: [], accuracy: [], confusion: null };
}
