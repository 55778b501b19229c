import { Tensor } from "@kindling/tensor";
import { Callback } from "../hooks/callback.ts";
import type { Trainer } from "../trainer.ts";

export interface ProgressBarOptions {
  /** What a batch is made of, for the rate; `"samples"` by default. */
  readonly unit?: string;
  /** The time between updates: by default 0.1 in a terminal, and 10 where each is a line of its own. */
  readonly refreshSeconds?: number;
}

/** A loop under way. The rate leaves out its first batch, which pays for compiling. */
interface Task {
  readonly label: string;
  readonly total: number;
  done: number;
  timed: { since: number; until: number; batches: number; samples: number } | null;
}

const BAR_WIDTH = 16;

/** Shows progress, the loss, the rate and the time left: as a bar in a terminal, and as plain lines elsewhere. */
export class ProgressBar extends Callback {
  readonly #options: ProgressBarOptions;
  #training: Task | null = null;
  #evaluation: Task | null = null;
  #drawnAt = 0;
  #lineIsOpen = false;

  constructor(options?: ProgressBarOptions) {
    super();
    this.#options = Callback.checkOptions(["ProgressBar", this], options, (is) => ({
      unit: is.optional(is.text),
      refreshSeconds: is.optional(is.positive),
    }));
  }

  override setup(): void {
    this.#training = this.#evaluation = null;
    this.#drawnAt = performance.now();
  }

  override onTrainBatchEnd(trainer: Trainer, _module: unknown, _output: unknown, batch: unknown): void {
    this.#training ??= epochTask(trainer);
    this.#advance(trainer, this.#training, batch);
  }

  override onValidationBatchEnd(trainer: Trainer, _module: unknown, _output: unknown, batch: unknown): void {
    if (!trainer.sanityChecking) this.#evaluated(trainer, "Validation", batch);
  }

  override onTestBatchEnd(trainer: Trainer, _module: unknown, _output: unknown, batch: unknown): void {
    this.#evaluated(trainer, "Test", batch);
  }

  override onPredictBatchEnd(trainer: Trainer, _module: unknown, _output: unknown, batch: unknown): void {
    this.#evaluated(trainer, "Predict", batch);
  }

  override onValidationEnd(trainer: Trainer): void {
    if (trainer.stage === "fit") this.#evaluation = null;
  }

  override async onAfterTrainEpoch(trainer: Trainer): Promise<void> {
    if (!this.#training) return;
    await trainer.flushLogs();
    this.#draw(trainer, this.#training, true);
    this.#training = null;
  }

  override onTrainStop(trainer: Trainer): Promise<void> {
    return this.onAfterTrainEpoch(trainer);
  }

  override teardown(trainer: Trainer): void {
    if (this.#evaluation) this.#draw(trainer, this.#evaluation, true);
  }

  override onException(trainer: Trainer): void {
    if (this.#lineIsOpen) trainer.print("\n");
    this.#lineIsOpen = false;
  }

  #evaluated(trainer: Trainer, label: string, batch: unknown): void {
    const total = trainer.numEvalBatches.reduce((sum, length) => sum + length, 0);
    this.#evaluation ??= { label, total, done: 0, timed: null };
    this.#advance(trainer, this.#evaluation, batch);
  }

  #advance(trainer: Trainer, task: Task, batch: unknown): void {
    const now = performance.now();
    task.done++;
    if (task.timed) {
      task.timed.batches++;
      task.timed.samples += (samplesIn(batch) ?? 1) * trainer.worldSize;
      task.timed.until = now;
    } else task.timed = { since: now, until: now, batches: 0, samples: 0 };
    const { refreshSeconds = trainer.terminalWidth ? 0.1 : 10 } = this.#options;
    if (now - this.#drawnAt >= refreshSeconds * 1000) this.#draw(trainer, task, false);
  }

  #draw(trainer: Trainer, task: Task, isFinal: boolean): void {
    const width = trainer.terminalWidth;
    const { label, done, total } = task;
    const filled = Math.round((BAR_WIDTH * done) / total);
    const line = [
      label,
      ...(width && width >= 80 && total < Infinity ? ["█".repeat(filled).padEnd(BAR_WIDTH, "░")] : []),
      total < Infinity ? `${done}/${total}` : `${done}`,
      ...pace(task, this.#options.unit ?? "samples", isFinal),
      ...shownValues(trainer, task === this.#training, isFinal),
    ].join("  ");
    // A line that wraps cannot be redrawn.
    if (width) trainer.print(isFinal ? `\r${line}\x1b[K\n` : `\r${line.slice(0, width - 1)}\x1b[K`);
    else trainer.print(`${line}\n`);
    this.#lineIsOpen = width !== null && !isFinal;
    this.#drawnAt = performance.now();
  }
}

/** An epoch whose first batch is done. It ends with its batches, or at `maxSteps`. */
function epochTask(trainer: Trainer): Task {
  const { maxEpochs, maxSteps } = trainer.settings;
  const { epoch, batch, globalStep, accumulated } = trainer.progress;
  const untilMaxSteps = (maxSteps - globalStep) * trainer.batchesPerStep(epoch) - accumulated;
  const total = Math.min(trainer.numTrainingBatches, batch + untilMaxSteps);
  return {
    label: `Epoch ${epoch + 1}${maxEpochs < Infinity ? `/${maxEpochs}` : ""}`,
    total,
    done: batch - 1,
    timed: null,
  };
}

/** The length of the batch's first tensor. */
function samplesIn(batch: unknown): number | undefined {
  if (batch instanceof Tensor) return batch.shape[0] ?? 1;
  const isContainer = Array.isArray(batch) || batch?.constructor === Object;
  for (const part of batch instanceof Map ? batch.values() : isContainer ? Object.values(batch as object) : []) {
    const samples = samplesIn(part);
    if (samples !== undefined) return samples;
  }
}

function pace({ timed, total, done }: Task, unit: string, isFinal: boolean): string[] {
  if (!timed || timed.until === timed.since) return [];
  const seconds = (timed.until - timed.since) / 1000;
  const rate = `${shortNumber(timed.samples / seconds)} ${unit}/s`;
  if (isFinal || total === Infinity) return [rate, clock(seconds)];
  return [rate, `${clock((seconds / timed.batches) * (total - done))} left`];
}

/** The loss, what was logged with `progBar`, and at the end all that evaluation logged. */
function shownValues({ lastLoss, loggedValues }: Trainer, isTraining: boolean, isFinal: boolean): string[] {
  const values = new Map(isTraining && lastLoss !== null ? [["loss", lastLoss]] : []);
  for (const [name, { value, progBar, loop }] of loggedValues) {
    if (progBar || (isFinal && loop === "eval")) values.set(name, value);
  }
  return Array.from(values, ([name, value]) => `${name.replace(/\p{Cc}/gu, " ")} ${shortNumber(value)}`);
}

function shortNumber(value: number): string {
  return String(Number(value.toPrecision(4)));
}

function clock(seconds: number): string {
  const whole = Math.round(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (part: number): string => String(part).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}
