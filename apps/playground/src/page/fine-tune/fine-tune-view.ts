import { proxy, type Remote } from "comlink";
import type { FineTuner } from "../../engine/fine-tune/fine-tuner.ts";
import { type Choice, HUB, MINILM, messageOf, type TuningProgress } from "../../protocol.ts";
import { byId, isOff, megabytes, percent, setOff, setText, whole } from "../dom.ts";
import { lineChart } from "../line-chart.ts";
import { DataCard } from "./data-card.ts";
import { modelCards } from "./model-cards.ts";

const PHASES: Record<TuningProgress["phase"], string> = {
  downloading: "Loading MiniLM…",
  preparing: "Compiling the step…",
  training: "Training.",
  scoring: "Scoring and saving…",
};

/** The view that fine-tunes MiniLM on a visitor's file. */
export class FineTuneView {
  readonly data: DataCard;
  readonly #tuner: Remote<FineTuner>;
  readonly #drawLoss = lineChart(
    "tune-chart",
    [
      { label: "Training loss", tone: "accent", borderWidth: 1, order: 1 },
      { label: "Held-out loss", tone: "cool", pointRadius: 2 },
    ],
    {
      xTitle: "Step",
      format: (y) => y.toFixed(3),
      tick: (y) => y.toLocaleString("en"),
      y: { min: 0, suggestedMax: 1 },
    },
  );
  #running: Promise<void> | null = null;
  #isStopping = false;
  #step = 0;

  constructor(tuner: Remote<FineTuner>) {
    this.#tuner = tuner;
    modelCards(tuner);
    this.data = new DataCard(tuner, () => this.#offer());
    setText("model-size", megabytes(MINILM.bytes));
    setText("model-host", new URL(HUB, location.href).host);
    byId("tune").addEventListener("click", () => (this.#running ? this.#stop() : this.#start()));
    addEventListener("beforeunload", (event) => this.#running && event.preventDefault());
    this.#offer();
    byId<HTMLFieldSetElement>("data").disabled = false;
  }

  /** Resolves to whether the page may be left, once what was learnt is saved. */
  async leave(): Promise<boolean> {
    if (!this.#running) return true;
    if (!confirm("This ends the fine-tuning. Its best model so far is kept. Go on?")) return false;
    this.#stop();
    await this.#running;
    return true;
  }

  #offer(): void {
    if (this.#running) return;
    this.#forgetRun();
    setOff("tune", !this.data.choice);
    setText("tune-status", this.data.choice ? "Ready." : "It needs your data first.");
  }

  async #start(): Promise<void> {
    if (isOff("tune")) return;
    const kept = await this.#tuner.kept();
    const { choice } = this.data;
    if (this.#running || !choice) return;
    const warning = `This replaces the model from ${kept?.fileName}. To keep that one, cancel and download it first.`;
    if (kept && !confirm(warning)) return;
    this.#running = this.#train(choice);
  }

  async #train(choice: Choice): Promise<void> {
    byId<HTMLFieldSetElement>("data").disabled = true;
    this.#forgetRun();
    setText("tune", "Stop");
    setText("tune-status", PHASES.downloading);
    try {
      const onProgress = proxy((progress: TuningProgress) => this.#show(progress));
      setText("tune-status", (await this.#tuner.train(choice, onProgress)) === "finished" ? "Finished." : "Stopped.");
    } catch (error) {
      setText("tune-status", "It failed. Train tries again.");
      setText("tune-problem", messageOf(error));
    }
    [this.#running, this.#isStopping] = [null, false];
    byId<HTMLFieldSetElement>("data").disabled = false;
    setText("tune", "Train");
    setOff("tune", false);
    for (const id of ["tune-detail", "data-problem", "model-problem"]) setText(id, "");
    setText("tune-left", "–");
  }

  /** Beside other data, the last run's figures would seem to be its own. */
  #forgetRun(): void {
    this.#step = 0;
    for (const id of ["tune-step", "tune-accuracy"]) setText(id, "–");
    for (const id of ["tune-cut", "tune-problem"]) setText(id, "");
    byId<HTMLProgressElement>("tune-progress").value = 0;
    this.#drawLoss([], []);
  }

  #stop(): void {
    this.#isStopping = true;
    setOff("tune", true);
    setText("tune-status", this.#step > 0 ? "Stopping, to score and save what it has learnt…" : "Stopping…");
    this.#tuner.stop();
  }

  #show(progress: TuningProgress): void {
    const { phase, downloadedBytes, step, steps, secondsLeft, cut, accuracy } = progress;
    this.#step = step;
    // The last reports come by a channel of their own, and so may follow the run's end.
    const isLive = this.#running !== null;
    if (isLive && !this.#isStopping) setText("tune-status", PHASES[phase]);
    const isLoading = phase === "downloading";
    setText("tune-detail", isLive && isLoading ? `${megabytes(downloadedBytes)} of ${megabytes(MINILM.bytes)}` : "");
    byId<HTMLProgressElement>("tune-progress").value = isLoading ? downloadedBytes / MINILM.bytes : step / steps;
    setText("tune-step", isLoading ? "–" : `${whole(step)} of ${whole(steps)}`);
    setText("tune-left", isLive && secondsLeft !== null ? duration(secondsLeft) : "–");
    setText("tune-accuracy", accuracy === null ? "–" : percent(accuracy));
    setText("tune-cut", cut[0] > 0 ? `Texts that were cut to their first ${cut[1]} tokens: ${whole(cut[0])}.` : "");
    this.#drawLoss(progress.trainLoss, progress.heldOutLoss);
  }
}

function duration(seconds: number): string {
  if (seconds < 90) return `${whole(seconds)} s`;
  return seconds < 5400 ? `${whole(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
