import { storage } from "@kindling/io";
import { saveCheckpoint } from "../checkpoint/capture.ts";
import type { Ranking } from "../checkpoint/checkpoint.ts";
import { EXTENSION, formatted, isCheckpointName, PLACEHOLDER, withoutPlaceholders } from "../checkpoint/file-names.ts";
import { Callback, type Rest } from "../hooks/callback.ts";
import { isBetter, Monitor, worstScore } from "../logging/monitor.ts";
import { type Duration, duration, secondsOf } from "../options/amounts.ts";
import { checkOptions, direction, flag, rule, text, wholeFrom } from "../options/checks.ts";
import type { Run } from "../run.ts";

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
  readonly #options: ModelCheckpointOptions;
  readonly #monitor: Monitor | null;
  #folder = "";
  #kept: Ranking["kept"] = [];
  #last: string | null = null;
  #run: Run | null = null;
  #savedStep = -1;
  /** Where the run stood when `last.ckpt` was written. */
  #lastPosition = "";
  #savedAt = 0;
  /** @internal */
  override ranking: Ranking = { folder: "", kept: [] };

  constructor(options: ModelCheckpointOptions = {}) {
    super();
    this.#options = checkOptions(NAME, options, {
      dirpath: text,
      filename: rule(
        "a name without a folder",
        (name) => text.accepts(name) && !/[/\\]/.test(withoutPlaceholders(name)),
      ),
      autoInsertMetricName: flag,
      monitor: text,
      mode: direction,
      saveTopK: wholeFrom(-1),
      saveLast: flag,
      saveWeightsOnly: flag,
      everyNEpochs: wholeFrom(1),
      everyNTrainSteps: wholeFrom(1),
      trainTimeInterval: duration,
      saveOnTrainEpochEnd: flag,
    });
    const { monitor = null, mode = "min", saveTopK = 1, everyNEpochs, everyNTrainSteps, trainTimeInterval } = options;
    const triggers = [everyNEpochs, everyNTrainSteps, trainTimeInterval && secondsOf(trainTimeInterval)];
    if (triggers.filter((trigger) => trigger !== undefined).length > 1) {
      throw new TypeError(`${NAME}: give only one of everyNEpochs, everyNTrainSteps and trainTimeInterval`);
    }
    if (saveTopK > 1 && !monitor) throw new TypeError(`${NAME}: saveTopK: ${saveTopK} needs a monitor to rank by`);
    this.monitor = monitor;
    this.#monitor = monitor ? new Monitor(NAME, monitor, true) : null;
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

  /** @internal */
  folderIn(logDir: string): string {
    return this.#options.dirpath?.replace(/(.)\/+$/, "$1") ?? `${logDir}/checkpoints`;
  }

  /** @internal */
  override beginFit(run: Run): void {
    this.#run = run;
    this.#folder = this.folderIn(run.logDir);
    this.loadStateDict({ ranking: { folder: this.#folder, kept: [] }, savedStep: -1, seen: 0 });
    this.#lastPosition = "";
    this.#savedAt = performance.now();
  }

  override stateDict(): State {
    return {
      ranking: this.ranking,
      last: this.#last,
      savedStep: this.#savedStep,
      seen: this.#monitor?.seen ?? 0,
    };
  }

  /** It forgets the files of another folder, unless they have moved here along with the checkpoint. */
  override loadStateDict({ ranking, last, savedStep, seen }: State): void {
    const isHere = ranking.folder === this.#folder || this.#resumedFile() !== null;
    this.#rank(isHere ? ranking.kept.filter(({ name }) => isCheckpointName(name)) : []);
    this.#last = isHere && last && isCheckpointName(last) ? last : null;
    this.#savedStep = savedStep;
    if (this.#monitor) this.#monitor.seen = seen;
  }

  /** @internal */
  override async atRest(run: Run, rest: Rest): Promise<void> {
    const { saveWeightsOnly = false } = this.#options;
    const isDue = await this.#isDue(run, rest);
    const isInterrupted = rest.after === "stop" && rest.why === "interrupted";
    if (!isDue && rest.after !== "stop") return;

    const before = this.stateDict();
    const { added, dropped } = isDue ? await this.#admit(run, rest.epoch) : {};
    const weightsOnly = saveWeightsOnly && !isInterrupted;
    const position = `${run.progress.epoch} ${run.progress.totalBatches} ${weightsOnly}`;
    const writesLast = (this.#keepsLast() || (isInterrupted && this.#rescues(run))) && position !== this.#lastPosition;
    if (writesLast && !weightsOnly) this.#last ??= this.#inheritedLast(run);
    if (writesLast) this.#last ??= await this.#unusedName(run, "last", { pending: added });
    const names = [added, writesLast ? this.#last : null].flatMap((name) => name ?? []);
    if (names.length === 0) return;
    try {
      await saveCheckpoint(
        run,
        names.map((name) => this.#pathOf(name)),
        weightsOnly,
      );
    } catch (error) {
      this.loadStateDict(before);
      throw error;
    }
    if (writesLast) this.#lastPosition = position;
    this.#savedAt = performance.now();
    const resumedFrom = run.loadedFrom?.split(/[/\\]/).at(-1);
    if (dropped && dropped !== resumedFrom && run.isWriter) await storage.remove(this.#pathOf(dropped));
  }

  /** The file that an abort left is kept current too, but never at the price of being able to resume from it. */
  #keepsLast(): boolean {
    const { saveLast, saveWeightsOnly } = this.#options;
    return saveLast || (this.#last !== null && !saveWeightsOnly);
  }

  /** Whether it falls to this one to save an aborted run, as none of them keeps a `last.ckpt`. */
  #rescues(run: Run): boolean {
    const savers = saversOf(run);
    return this === savers.at(-1) && !savers.some((saver) => saver.#keepsLast());
  }

  /** A run carries on in the `last.ckpt` that it resumed from, also when new options have lost it its state. */
  #inheritedLast(run: Run): string | null {
    const name = this.#resumedFile();
    const isFree = name && !saversOf(run).some(({ lastModelPath }) => lastModelPath === this.#pathOf(name));
    return isFree && /^last(-v\d+)?\.ckpt$/.test(name) ? name : null;
  }

  /** The name of the checkpoint that the run resumed from, if it is in this folder. */
  #resumedFile(): string | null {
    const partsOf = (path: string): string[] => path.split(/[/\\]+/).filter((part) => part !== ".");
    const parts = partsOf(this.#run?.loadedFrom ?? "");
    const name = parts.pop();
    return name && parts.join("/") === partsOf(this.#folder).join("/") ? name : null;
  }

  async #isDue({ progress, settings, strategy }: Run, rest: Rest): Promise<boolean> {
    const { everyNEpochs = 1, everyNTrainSteps, trainTimeInterval, saveOnTrainEpochEnd } = this.#options;
    if (everyNTrainSteps) return rest.after === "batch" && rest.stepped && progress.globalStep % everyNTrainSteps === 0;
    if (trainTimeInterval) {
      const isOver = (performance.now() - this.#savedAt) / 1000 >= secondsOf(trainTimeInterval);
      return rest.after === "batch" && strategy.onAnyRank(isOver);
    }
    if (rest.after === "stop") return rest.why === "cut";
    if ((rest.epoch + 1) % everyNEpochs !== 0) return false;
    const atEpochEnd = saveOnTrainEpochEnd ?? (settings.valCheckInterval === "all" || progress.validations === 0);
    return atEpochEnd ? rest.after === "epoch" : rest.after === "batch" && rest.validated;
  }

  /** Enters the present weights in the ranking if they belong there, before the file that records it is written. */
  async #admit(run: Run, epoch: number): Promise<{ added?: string; dropped?: string }> {
    const { saveTopK = 1, mode = "min" } = this.#options;
    const { globalStep } = run.progress;
    if (saveTopK === 0 || globalStep === this.#savedStep) return {};
    // A score that is not fresh belongs to earlier weights.
    const value = this.#monitor ? await this.#monitor.takeFresh(run, "anywhere") : null;
    if (value === undefined) return {};
    const score = Number.isNaN(value) ? worstScore(mode) : value;
    const beaten = this.#kept.findIndex((other) => isBetter(mode, score ?? 0, other.score ?? worstScore(mode)));
    const place = beaten >= 0 ? beaten : this.#kept.length;
    if (place === saveTopK) return {};
    const replaced = this.#kept.length === saveTopK ? this.#kept[saveTopK - 1].name : undefined;
    const added = await this.#unusedName(run, await this.#stem(run, epoch), { replaced });
    const kept = this.#kept.toSpliced(place, 0, { name: added, score });
    const dropped = saveTopK > 0 && kept.length > saveTopK ? kept.pop()?.name : undefined;
    // With no scores and nothing to delete, only the newest matters, so the state need not grow.
    this.#rank(score === null ? kept.slice(0, 1) : kept);
    this.#savedStep = globalStep;
    return { added, dropped: dropped === added ? undefined : dropped };
  }

  async #stem(run: Run, epoch: number): Promise<string> {
    const { filename = "{epoch}-{step}", autoInsertMetricName = true } = this.#options;
    await run.logs.flush();
    return filename.replace(PLACEHOLDER, (_, key: string, spec = "") => {
      const value =
        key === "epoch" ? epoch : key === "step" ? run.progress.globalStep : run.logs.latest.get(key)?.value;
      return `${autoInsertMetricName ? `${key.replace(/[/\\]/g, "_")}=` : ""}${formatted(value ?? 0, spec)}`;
    });
  }

  /** A name that no file has or is about to get, unless it is being replaced, so that no other run's work is lost. */
  async #unusedName(
    { isWriter, strategy }: Run,
    stem: string,
    { replaced = "", pending = "" }: { replaced?: string; pending?: string },
  ): Promise<string> {
    const taken = new Set((isWriter ? await storage.list(this.#folder) : []).map(({ name }) => name));
    taken.add(pending).delete(replaced);
    let name = stem + EXTENSION;
    for (let version = 1; taken.has(name); version++) name = `${stem}-v${version}${EXTENSION}`;
    return strategy.agreeOn(name);
  }

  #rank(kept: Ranking["kept"]): void {
    this.#kept = kept;
    this.ranking = { folder: this.#folder, kept };
  }

  #pathOf(name: string): string {
    return `${this.#folder}/${name}`;
  }
}

function saversOf({ hooks }: Run): ModelCheckpoint[] {
  return hooks.callbacks.filter((callback) => callback instanceof ModelCheckpoint);
}
