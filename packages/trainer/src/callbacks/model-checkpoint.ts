import { storage } from "@kindling/io";
import type { Checkpoint, Ranking } from "../checkpoint/checkpoint.ts";
import { type BatchOutcome, Callback, type StopReason } from "../hooks/callback.ts";
import type { Stage } from "../hooks/hooks.ts";
import type { TrainingModule } from "../hooks/module.ts";
import { type Duration, durationInSeconds } from "../support/amounts.ts";
import type { Trainer } from "../trainer.ts";
import { EXTENSION, formatted, isCheckpointName, isFileName, PLACEHOLDER } from "./file-names.ts";
import { isBetter, worstScore } from "./scores.ts";

export interface ModelCheckpointOptions {
  /** By default, `checkpoints` in the run's folder. */
  readonly dirpath?: string;
  /** Without the extension; `{epoch}-{step}` by default. `{valLoss:.2f}` becomes `valLoss=0.25`. */
  readonly filename?: string;
  /** With false, placeholders give only the value. */
  readonly autoInsertMetricName?: boolean;
  /** The logged value that ranks checkpoints. Without one, the newest is best. */
  readonly monitor?: string;
  readonly mode?: "min" | "max";
  /** How many to keep: 1 by default, 0 for none and -1 for all. */
  readonly saveTopK?: number;
  /** Also keeps `last.ckpt`, which is current whatever the score. */
  readonly saveLast?: boolean;
  readonly saveWeightsOnly?: boolean;
  /** Give at most one of these three. By default it saves after every epoch. */
  readonly everyNEpochs?: number;
  readonly everyNTrainSteps?: number;
  readonly trainTimeInterval?: Duration;
  /** With false it saves after each validation, which is the default where there is a `valCheckInterval`. */
  readonly saveOnTrainEpochEnd?: boolean;
}

interface State {
  readonly ranking: Ranking;
  /** The name of its `last.ckpt`, once it has one. */
  readonly last?: string | null;
  readonly savedStep: number;
  readonly seen: number;
}

const NAME = "ModelCheckpoint";

/** Saves checkpoints during `fit`, and keeps the best. It also saves `last.ckpt` when the run is aborted. */
export class ModelCheckpoint extends Callback {
  override readonly stateKey: string;
  readonly monitor: string | null;
  readonly dirpath: string | null;
  readonly #options: ModelCheckpointOptions;
  readonly #everyNSeconds: number | undefined;
  #folder = "";
  #kept: Ranking["kept"] = [];
  #last: string | null = null;
  #resumedFrom = "";
  #savedStep = -1;
  /** The stamp of the last monitored value that it took. */
  #seen = 0;
  /** Where the run stood when `last.ckpt` was written. */
  #lastPosition = "";
  #savedAt = 0;

  constructor(options?: ModelCheckpointOptions) {
    super();
    this.#options = Callback.checkOptions([NAME, this], options, (is) => ({
      dirpath: is.optional(is.text),
      filename: is.optional(is.that("a name without a folder", isFileName)),
      autoInsertMetricName: is.optional(is.boolean),
      monitor: is.optional(is.text),
      mode: is.optional(is.oneOf("min", "max")),
      saveTopK: is.optional(is.whole(-1)),
      saveLast: is.optional(is.boolean),
      saveWeightsOnly: is.optional(is.boolean),
      everyNEpochs: is.optional(is.whole(1)),
      everyNTrainSteps: is.optional(is.whole(1)),
      trainTimeInterval: is.optional(is.anything),
      saveOnTrainEpochEnd: is.optional(is.boolean),
    }));
    const { dirpath, monitor = null, mode = "min", saveTopK = 1, trainTimeInterval: interval } = this.#options;
    if (interval !== undefined) this.#everyNSeconds = durationInSeconds(interval, `${NAME}: trainTimeInterval`);
    const triggers = [this.#options.everyNEpochs, this.#options.everyNTrainSteps, this.#everyNSeconds];
    if (triggers.filter((trigger) => trigger !== undefined).length > 1) {
      throw new TypeError(`${NAME}: give only one of everyNEpochs, everyNTrainSteps and trainTimeInterval`);
    }
    if (saveTopK > 1 && !monitor) throw new TypeError(`${NAME}: saveTopK: ${saveTopK} needs a monitor to rank by`);
    this.monitor = monitor;
    this.dirpath = dirpath?.replace(/(.)\/+$/, "$1") ?? null;
    this.stateKey = `${NAME}${JSON.stringify([monitor, mode, ...triggers])}`;
  }

  get bestModelPath(): string | null {
    return this.#kept.length > 0 ? this.#pathOf(this.#kept[0].name) : null;
  }

  get bestModelScore(): number | null {
    return this.#kept[0]?.score ?? null;
  }

  /** The scores of the files that it keeps, by path. */
  get bestKModels(): Record<string, number> {
    return Object.fromEntries(
      this.#kept.flatMap(({ name, score }) => (score === null ? [] : [[this.#pathOf(name), score]])),
    );
  }

  get lastModelPath(): string | null {
    return this.#last && this.#pathOf(this.#last);
  }

  /** The folder that it uses for the run in `logDir`. */
  folderIn(logDir: string): string {
    return this.dirpath ?? `${logDir}/checkpoints`;
  }

  /**
   * Whether a run that went on from the loaded checkpoint to its end would surely have saved a later one. If no
   * callback would, `ckptPath: "last"` takes that run for finished, and refuses it under another seed.
   */
  wouldSaveAgain(trainer: Trainer, mayStopEarly: boolean): boolean {
    const { everyNEpochs = 1, everyNTrainSteps: steps, saveTopK, saveWeightsOnly } = this.#options;
    if (saveWeightsOnly) return false;
    if (this.#keepsLast() || this.#inheritedLast(trainer)) return true;
    if (this.monitor || saveTopK === 0) return false;
    if (!steps) return this.#goesByEpochs() && everyNEpochs === 1;
    return !mayStopEarly && trainer.globalStep + steps <= trainer.estimatedSteppingBatches;
  }

  override setup({ logDir, ckptPath }: Trainer, _module: TrainingModule, stage: Stage): void {
    if (stage !== "fit") return;
    this.#folder = this.folderIn(logDir as string);
    this.#resumedFrom = ckptPath ?? "";
    this.loadStateDict({ ranking: { folder: this.#folder, kept: [] }, savedStep: -1, seen: 0 });
    this.#lastPosition = "";
    this.#savedAt = performance.now();
  }

  override async onAfterTrainBatch(trainer: Trainer, _module: TrainingModule, outcome: BatchOutcome): Promise<void> {
    const { everyNTrainSteps } = this.#options;
    const seconds = this.#everyNSeconds;
    let isDue = outcome.validated && this.#triggerIn(trainer, trainer.currentEpoch) === "validation";
    if (everyNTrainSteps) isDue = outcome.stepped && trainer.globalStep % everyNTrainSteps === 0;
    if (seconds !== undefined) isDue = await trainer.broadcast((performance.now() - this.#savedAt) / 1000 >= seconds);
    if (isDue) await this.#save(trainer, trainer.currentEpoch);
  }

  override async onAfterTrainEpoch(trainer: Trainer): Promise<void> {
    const epoch = trainer.currentEpoch - 1;
    if (this.#triggerIn(trainer, epoch) === "epoch") await this.#save(trainer, epoch);
  }

  override onTrainStop(trainer: Trainer, _module: TrainingModule, reason: StopReason): Promise<void> {
    const isDue = reason === "midEpoch" && this.#goesByEpochs();
    return this.#save(trainer, isDue ? trainer.currentEpoch : null, reason === "aborted");
  }

  override onSaveCheckpoint(_trainer: Trainer, _module: TrainingModule, { rankings }: Checkpoint): void {
    rankings[this.stateKey] = this.stateDict().ranking;
  }

  override stateDict(): State {
    const ranking = { folder: this.#folder, kept: this.#kept };
    return { ranking, last: this.#last, savedStep: this.#savedStep, seen: this.#seen };
  }

  /** It forgets the files of another folder, unless they have moved here along with the checkpoint. */
  override loadStateDict({ ranking, last, savedStep, seen }: State): void {
    const isHere = ranking.folder === this.#folder || this.#resumedFile() !== null;
    this.#kept = isHere ? ranking.kept.filter(({ name }) => isCheckpointName(name)) : [];
    this.#last = isHere && last && isCheckpointName(last) ? last : null;
    this.#savedStep = savedStep;
    this.#seen = seen;
  }

  #goesByEpochs(): boolean {
    return !this.#options.everyNTrainSteps && this.#everyNSeconds === undefined;
  }

  /** After what it saves in that epoch, unless it goes by steps or time. */
  #triggerIn({ settings, progress }: Trainer, epoch: number): "epoch" | "validation" | null {
    const { everyNEpochs = 1, saveOnTrainEpochEnd } = this.#options;
    if (!this.#goesByEpochs() || (epoch + 1) % everyNEpochs !== 0) return null;
    const atEpochEnd = saveOnTrainEpochEnd ?? (settings.valCheckInterval === "all" || progress.validations === 0);
    return atEpochEnd ? "epoch" : "validation";
  }

  /** Writes `last.ckpt` if it keeps one, and with an `epoch` to name it by, a file for the ranking. */
  async #save(trainer: Trainer, epoch: number | null, isAborted = false): Promise<void> {
    const before = this.stateDict();
    const { added, dropped } = epoch === null ? {} : await this.#admit(trainer, epoch);
    const weightsOnly = !isAborted && (this.#options.saveWeightsOnly ?? false);
    const position = `${trainer.currentEpoch} ${trainer.progress.totalBatches} ${weightsOnly}`;
    const writesLast = (this.#keepsLast() || (isAborted && this.#rescues(trainer))) && position !== this.#lastPosition;
    if (writesLast && !weightsOnly) this.#last ??= this.#inheritedLast(trainer);
    if (writesLast) this.#last ??= await this.#unusedName(trainer, "last", { pending: added });
    const paths = [added, writesLast ? this.#last : null].flatMap((name) => (name ? this.#pathOf(name) : []));
    if (paths.length === 0) return;
    try {
      await trainer.saveCheckpoint(paths, { weightsOnly });
    } catch (error) {
      this.loadStateDict(before);
      throw error;
    }
    if (writesLast) this.#lastPosition = position;
    this.#savedAt = performance.now();
    const isResumedFrom = dropped === this.#resumedFrom.split(/[/\\]/).at(-1);
    if (dropped && !isResumedFrom && trainer.isGlobalZero) await storage.remove(this.#pathOf(dropped));
  }

  /** The file that an abort left is kept current too, but never at the price of being able to resume from it. */
  #keepsLast(): boolean {
    const { saveLast, saveWeightsOnly } = this.#options;
    return saveLast || (this.#last !== null && !saveWeightsOnly);
  }

  /** Whether it falls to this one to save an aborted run, as none of them keeps a `last.ckpt`. */
  #rescues(trainer: Trainer): boolean {
    const savers = saversOf(trainer);
    return this === savers.at(-1) && !savers.some((saver) => saver.#keepsLast());
  }

  /** A run carries on in the `last.ckpt` that it resumed from, also when new options have lost it its state. */
  #inheritedLast(trainer: Trainer): string | null {
    const name = this.#resumedFile();
    const isFree = name && !saversOf(trainer).some(({ lastModelPath }) => lastModelPath === this.#pathOf(name));
    return isFree && /^last(-v\d+)?\.ckpt$/.test(name) ? name : null;
  }

  /** The name of the checkpoint that the run resumed from, if it is in this folder. */
  #resumedFile(): string | null {
    const partsOf = (path: string): string[] => path.split(/[/\\]+/).filter((part) => part !== ".");
    const parts = partsOf(this.#resumedFrom);
    const name = parts.pop();
    return name && parts.join("/") === partsOf(this.#folder).join("/") ? name : null;
  }

  /** Enters the present weights in the ranking if they belong there, before the file that records it is written. */
  async #admit(trainer: Trainer, epoch: number): Promise<{ added?: string; dropped?: string }> {
    const { saveTopK = 1, mode = "min" } = this.#options;
    const { globalStep } = trainer;
    if (saveTopK === 0 || globalStep === this.#savedStep) return {};
    // A score that is not fresh belongs to earlier weights.
    const reading = this.monitor ? await trainer.monitor(this.monitor, { after: this.#seen, owner: NAME }) : null;
    if (this.monitor && !reading) return {};
    const { value = null, stamp = 0 } = reading ?? {};
    this.#seen = stamp;
    const score = Number.isNaN(value) ? worstScore(mode) : value;
    const beaten = this.#kept.findIndex((other) => isBetter(mode, score ?? 0, other.score ?? worstScore(mode)));
    const place = beaten >= 0 ? beaten : this.#kept.length;
    if (place === saveTopK) return {};
    const replaced = this.#kept.length === saveTopK ? this.#kept[saveTopK - 1].name : undefined;
    const added = await this.#unusedName(trainer, await this.#stem(trainer, epoch), { replaced });
    const kept = this.#kept.toSpliced(place, 0, { name: added, score });
    const dropped = saveTopK > 0 && kept.length > saveTopK ? kept.pop()?.name : undefined;
    // With no scores and nothing to delete, only the newest matters, so the state need not grow.
    this.#kept = score === null ? kept.slice(0, 1) : kept;
    this.#savedStep = globalStep;
    return { added, dropped: dropped === added ? undefined : dropped };
  }

  async #stem(trainer: Trainer, epoch: number): Promise<string> {
    const { filename = "{epoch}-{step}", autoInsertMetricName = true } = this.#options;
    await trainer.flushLogs();
    return filename.replace(PLACEHOLDER, (_, key: string, spec = "") => {
      const value =
        key === "epoch" ? epoch : key === "step" ? trainer.globalStep : trainer.loggedValues.get(key)?.value;
      return `${autoInsertMetricName ? `${key.replace(/[/\\]/g, "_")}=` : ""}${formatted(value ?? 0, spec)}`;
    });
  }

  /** A name that no file has or is about to get, unless it is being replaced, so that no other run's work is lost. */
  async #unusedName(
    trainer: Trainer,
    stem: string,
    { replaced = "", pending = "" }: { replaced?: string; pending?: string },
  ): Promise<string> {
    const taken = new Set((trainer.isGlobalZero ? await storage.list(this.#folder) : []).map(({ name }) => name));
    taken.add(pending).delete(replaced);
    let name = stem + EXTENSION;
    for (let version = 1; taken.has(name); version++) name = `${stem}-v${version}${EXTENSION}`;
    return trainer.broadcast(name);
  }

  #pathOf(name: string): string {
    return `${this.#folder}/${name}`;
  }
}

function saversOf({ callbacks }: Trainer): ModelCheckpoint[] {
  return callbacks.filter((callback) => callback instanceof ModelCheckpoint);
}
