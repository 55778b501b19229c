import { type Callback, manualSeed, type Tensor } from "kindling";
import {
  classifyTexts,
  fitInMemory,
  isNoWorse,
  type Job,
  type Plan,
  planRun,
  type Recipe,
  Run,
  type Scores,
  scoresIn,
} from "kindling/internal";
import { AutoConfig, type HubOptions } from "kindling/models";
import { type Choice, HUB, MINILM, type TuningProgress } from "../../protocol.ts";
import { SEED, type Sheet } from "./sheet.ts";
import { checkRoom, keep } from "./shelf.ts";

/** A phone ends a page that takes much more. Larger steps are cut into batches. */
const MEMORY_BYTES = 2 ** 30;
/** In a long epoch, so that a crash loses no more. */
const SCORE_EVERY_N_STEPS = 200;
const MOST_POINTS = 300;
const REPORT_EVERY_MS = 150;

/** One run of the recipe behind `kindling finetune`. Whenever its score is no worse than before, the model is kept. */
export class Tuning {
  readonly #sheet: Sheet;
  readonly #signal: AbortSignal;
  readonly #onProgress: (progress: TuningProgress) => void;
  readonly #progress: TuningProgress = {
    phase: "downloading",
    downloadedBytes: 0,
    step: 0,
    steps: 0,
    secondsLeft: null,
    cut: [0, 0],
    trainLoss: [],
    heldOutLoss: [],
    accuracy: null,
  };
  readonly #notes: string[] = [];
  #best: Scores | null = null;
  #reportedAt = 0;

  constructor(sheet: Sheet, signal: AbortSignal, onProgress: (progress: TuningProgress) => void) {
    this.#sheet = sheet;
    this.#signal = signal;
    this.#onProgress = onProgress;
  }

  /** After an abort, it scores the steps that it has taken, and only then rejects. */
  async run(choice: Choice): Promise<void> {
    const [hub, note] = [this.#hub(), (text: string): void => void this.#notes.push(text)];
    const config = await AutoConfig.fromPretrained(MINILM.name, hub);
    const { name: data } = this.#sheet;
    const job: Job = { ...choice, model: MINILM.name, data, out: "", seed: SEED, quiet: true, hub, config, note };
    manualSeed(SEED);
    const recipe = await classifyTexts(this.#sheet.columns(note), job);
    try {
      await this.#train(recipe, job);
    } finally {
      recipe.model.dispose();
    }
  }

  #hub(): HubOptions {
    const files = new Map<string, number>();
    return {
      endpoint: HUB,
      revision: MINILM.revision,
      signal: this.#signal,
      onProgress: ({ file, loaded }) => {
        this.#progress.downloadedBytes += loaded - (files.get(file) ?? 0);
        files.set(file, loaded);
        this.#report();
      },
    };
  }

  async #train(recipe: Recipe, job: Job): Promise<void> {
    const [progress, signal] = [this.#progress, this.#signal];
    const plan = planRun(recipe, job);
    const stepsPerEpoch = Math.ceil(recipe.train.length / plan.batchSize);
    progress.steps = plan.epochs * stepsPerEpoch;
    progress.cut = [recipe.cut, Number(recipe.reading.maxLength)];
    this.#report("preparing");
    await checkRoom(recipe);
    signal.throwIfAborted();
    const { accumulation } = await fitInMemory(recipe, plan.batchSize, MEMORY_BYTES);
    const batchesPerEpoch = Math.ceil(recipe.train.length / (plan.batchSize / accumulation));
    const batches = Math.min(batchesPerEpoch, SCORE_EVERY_N_STEPS * accumulation);
    await new Run(recipe, { ...job, signal }, plan, accumulation)
      .train([this.#watcher(recipe, plan)], { valCheckInterval: { batches }, checkValEveryNEpoch: null })
      .catch((error: unknown) => error === signal.reason || Promise.reject(error));
    if (progress.step > (progress.heldOutLoss.at(-1)?.x ?? 0)) {
      this.#report("scoring");
      await this.#score(await new Run(recipe, job, plan, accumulation).validate(), recipe, plan);
    }
    this.#report(progress.phase);
    if (progress.step < progress.steps) signal.throwIfAborted();
  }

  #watcher(recipe: Recipe, plan: Plan): Callback {
    const progress = this.#progress;
    const stepsPerPoint = Math.ceil(progress.steps / MOST_POINTS);
    let losses: number[] = [];
    let firstStepAt = 0;
    return {
      onTrainBatchEnd: async ({ globalStep: step }, _module, loss): Promise<void> => {
        losses.push(await (loss as Tensor).item());
        if (step === progress.step) return;
        progress.step = step;
        // The first step pays for compiling, so the pace is taken from there on.
        if (step === 1) firstStepAt = performance.now();
        else progress.secondsLeft = ((performance.now() - firstStepAt) / 1000 / (step - 1)) * (progress.steps - step);
        if (step % stepsPerPoint === 0) {
          progress.trainLoss.push({ x: step, y: losses.reduce((sum, each) => sum + each) / losses.length });
          losses = [];
        }
        this.#report(progress.phase === "training" ? undefined : "training");
      },
      onAfterTrainBatch: async ({ callbackMetrics }, _module, { validated }): Promise<void> => {
        if (validated) await this.#score(scoresIn(callbackMetrics), recipe, plan);
      },
    };
  }

  async #score(scores: Scores, recipe: Recipe, plan: Plan): Promise<void> {
    const progress = this.#progress;
    const [{ step, steps }, accuracy] = [progress, Number(scores.accuracy)];
    if (isNoWorse(scores, this.#best)) {
      const { task, reading, cut, train, validation } = recipe;
      const examples = { train: train.length, validation: validation.length };
      const settings = { task, model: MINILM.name, ...plan, seed: SEED, ...reading };
      const report = { ...settings, metric: "accuracy", after: accuracy, examples, truncated: cut, notes: this.#notes };
      const about = { fileName: this.#sheet.name, step, steps, accuracy, heldOut: validation.length };
      await keep(recipe, report, about);
      this.#best = scores;
    }
    progress.heldOutLoss.push({ x: step, y: scores.loss });
    progress.accuracy = accuracy;
    this.#report(progress.phase);
  }

  /** With a phase it reports at once, and without only now and then. */
  #report(phase?: TuningProgress["phase"]): void {
    if (!phase && performance.now() - this.#reportedAt < REPORT_EVERY_MS) return;
    this.#progress.phase = phase ?? this.#progress.phase;
    this.#reportedAt = performance.now();
    this.#onProgress(this.#progress);
  }
}
