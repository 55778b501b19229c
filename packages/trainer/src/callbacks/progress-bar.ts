import { host } from "#host";
import { Callback, type Rest } from "../hooks/callback.ts";
import { checkOptions, positive, text } from "../options/checks.ts";
import type { Run } from "../run.ts";
import { tensorsIn } from "../tensors.ts";
import type { Trainer } from "../trainer.ts";
import { accumulationAt } from "./accumulation-scheduler.ts";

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

  constructor(options: ProgressBarOptions = {}) {
    super();
    this.#options = checkOptions("ProgressBar", options, { unit: text, refreshSeconds: positive });
  }

  override setup(): void {
    this.#training = this.#evaluation = null;
    this.#drawnAt = performance.now();
  }

  override onTrainBatchEnd(trainer: Trainer, _module: unknown, _output: unknown, batch: unknown): void {
    const { run } = trainer;
    this.#training ??= epochTask(run);
    this.#advance(run, this.#training, batch);
  }

  override onValidationBatchEnd(trainer: Trainer, _module: unknown, _output: unknown, batch: unknown): void {
    const { run } = trainer;
    if (!run.sanityChecking) this.#evaluated(run, "Validation", batch);
  }

  override onTestBatchEnd(trainer: Trainer, _module: unknown, _output: unknown, batch: unknown): void {
    this.#evaluated(trainer.run, "Test", batch);
  }

  override onPredictBatchEnd(trainer: Trainer, _module: unknown, _output: unknown, batch: unknown): void {
    this.#evaluated(trainer.run, "Predict", batch);
  }

  override onValidationEnd(trainer: Trainer): void {
    const { run } = trainer;
    if (run.stage === "fit") this.#evaluation = null;
  }

  /** @internal */
  override async atRest(run: Run, { after }: Rest): Promise<void> {
    if (after === "batch" || !this.#training) return;
    await run.logs.flush();
    this.#draw(run, this.#training, true);
    this.#training = null;
  }

  override teardown(trainer: Trainer): void {
    const { run } = trainer;
    if (this.#evaluation) this.#draw(run, this.#evaluation, true);
  }

  override onException(): void {
    if (this.#lineIsOpen) host.write("\n");
    this.#lineIsOpen = false;
  }

  #evaluated(run: Run, label: string, batch: unknown): void {
    const total = run.evalFeeds.reduce((sum, { length }) => sum + length, 0);
    this.#evaluation ??= { label, total, done: 0, timed: null };
    this.#advance(run, this.#evaluation, batch);
  }

  #advance(run: Run, task: Task, batch: unknown): void {
    const now = performance.now();
    task.done++;
    if (task.timed) {
      task.timed.batches++;
      task.timed.samples += (tensorsIn(batch)[0]?.shape[0] ?? 1) * run.strategy.worldSize;
      task.timed.until = now;
    } else task.timed = { since: now, until: now, batches: 0, samples: 0 };
    const { refreshSeconds = host.terminalWidth() ? 0.1 : 10 } = this.#options;
    if (now - this.#drawnAt >= refreshSeconds * 1000) this.#draw(run, task, false);
  }

  #draw(run: Run, task: Task, isFinal: boolean): void {
    if (!run.isWriter) return;
    const width = host.terminalWidth();
    const { label, done, total } = task;
    const filled = Math.round((BAR_WIDTH * done) / total);
    const line = [
      label,
      ...(width && width >= 80 && total < Infinity ? ["█".repeat(filled).padEnd(BAR_WIDTH, "░")] : []),
      total < Infinity ? `${done}/${total}` : `${done}`,
      ...pace(task, this.#options.unit ?? "samples", isFinal),
      ...shownValues(run, task === this.#training, isFinal),
    ].join("  ");
    // A line that wraps cannot be redrawn.
    if (width) host.write(isFinal ? `\r${line}\x1b[K\n` : `\r${line.slice(0, width - 1)}\x1b[K`);
    else host.write(`${line}\n`);
    this.#lineIsOpen = width !== null && !isFinal;
    this.#drawnAt = performance.now();
  }
}

/** An epoch whose first batch is done. It ends with its batches, or at `maxSteps`. */
function epochTask(run: Run): Task {
  const { maxEpochs, maxSteps } = run.settings;
  const { epoch, batch, globalStep, accumulated } = run.progress;
  const untilMaxSteps = (maxSteps - globalStep) * accumulationAt(run, epoch) - accumulated;
  const total = Math.min(run.trainFeed?.length ?? Infinity, batch + untilMaxSteps);
  return {
    label: `Epoch ${epoch + 1}${maxEpochs < Infinity ? `/${maxEpochs}` : ""}`,
    total,
    done: batch - 1,
    timed: null,
  };
}

function pace({ timed, total, done }: Task, unit: string, isFinal: boolean): string[] {
  if (!timed || timed.until === timed.since) return [];
  const seconds = (timed.until - timed.since) / 1000;
  const rate = `${shortNumber(timed.samples / seconds)} ${unit}/s`;
  if (isFinal || total === Infinity) return [rate, clock(seconds)];
  return [rate, `${clock((seconds / timed.batches) * (total - done))} left`];
}

/** The loss, what was logged with `progBar`, and at the end all that evaluation logged. */
function shownValues({ logs }: Run, isTraining: boolean, isFinal: boolean): string[] {
  const values = new Map(isTraining && logs.loss !== null ? [["loss", logs.loss]] : []);
  for (const [name, { value, progBar, loop }] of logs.latest) {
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
