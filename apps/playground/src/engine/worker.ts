import { expose, type ProxyMarked, proxy } from "comlink";
import {
  type CompileOptions,
  compile,
  deviceInfo,
  type ExplainedPlan,
  type InitOptions,
  type InitResult,
  init,
  noGrad,
  tensor,
} from "kindling";
import type { Progress as CaseProgress, CaseResult, Ceilings, ResultText, Size } from "kindling/opperf";
import { type Progress, SIDE } from "../protocol.ts";
import { Explainer } from "./explainer.ts";
import type { FineTuner } from "./fine-tune/fine-tuner.ts";
import { Mnist } from "./mnist.ts";
import { ownSavedRun } from "./saved-run.ts";
import { Training } from "./training.ts";

/** How long the page before a reload may take to let go of the saved run. */
const HANDOVER_MS = 1000;

/** With opperf's own words for the case, and for all so far. */
export type BenchmarkProgress = CaseProgress & { readonly text: ResultText; readonly summary: readonly string[] };

/** All of Kindling runs in this worker, so that no step holds up the page. */
export class Engine {
  readonly #mnist: Mnist;
  readonly #onProgress: (progress: Progress) => void;
  #training!: Training;
  #isOwner = false;
  #explainer: Explainer | undefined;
  #tuner: FineTuner | undefined;
  #benchmark: AbortController | undefined;
  readonly #classify = compile((pixels: Float32Array) =>
    noGrad(() => this.#training.model.net.forward(tensor(pixels).reshape([1, 1, SIDE, SIDE])).softmax(-1)),
  );

  constructor(pageUrl: string, onProgress: (progress: Progress) => void) {
    this.#mnist = new Mnist(pageUrl);
    this.#onProgress = onProgress;
  }

  /** Starts the device. Call it first. */
  async open(device: string): Promise<InitResult> {
    const result = await init({ device: device as InitOptions["device"] });
    await this.#takeUp(await ownSavedRun(HANDOVER_MS));
    if (!this.#isOwner) ownSavedRun(Infinity).then(() => this.#takeUp(true));
    return result;
  }

  train(): void {
    this.#assertNotTuning();
    this.#training.start();
  }

  pause(): Promise<void> {
    return this.#training.pause();
  }

  /** Saves, so that the page can be left. */
  leave(): Promise<void> {
    return this.#training.leave();
  }

  async reset(): Promise<void> {
    if (!this.#isOwner) return;
    await this.#training.discard();
    await this.#takeUp(true);
  }

  /** The probability of each digit, for pixels in [0, 1]. */
  async predict(pixels: Float32Array): Promise<number[]> {
    const probabilities = this.#classify(pixels);
    const values = Array.from(await probabilities.data());
    probabilities.dispose();
    return values;
  }

  async testImage(index: number): Promise<Float32Array> {
    const [{ pixels }] = (await this.#mnist.load("t10k")).get(index);
    return Float32Array.from(pixels, (byte) => byte / 255);
  }

  explainStep(options: CompileOptions): ExplainedPlan {
    this.#explainer ??= new Explainer();
    return this.#explainer.plan(options);
  }

  /** Its code is loaded only for those who come to that view. */
  async fineTuner(): Promise<FineTuner & ProxyMarked> {
    const { FineTuner } = await import("./fine-tune/fine-tuner.ts");
    this.#tuner ??= new FineTuner(() => this.pause());
    return proxy(this.#tuner);
  }

  /** Pauses training, which would spoil the timings. Gives null if it is stopped. */
  async benchmark(
    ops: string[] | undefined,
    size: Size,
    onProgress: (progress: BenchmarkProgress) => void,
  ): Promise<{ ceilings: Ceilings; summary: string[]; html: string } | null> {
    this.#assertNotTuning();
    this.#benchmark = new AbortController();
    const { signal } = this.#benchmark;
    const results: CaseResult[] = [];
    const [opperf] = await Promise.all([import("kindling/opperf"), this.pause()]);
    const profiler = deviceInfo().features.timestamps?.enabled === false ? "wall" : "native";
    try {
      const report = await opperf.runPerformanceTest(ops, {
        sizes: [size],
        profiler,
        warmup: 2,
        runs: 10,
        signal,
        onProgress: (progress) => {
          results.push(progress.result);
          onProgress({
            ...progress,
            text: opperf.formatResult(progress.result),
            summary: opperf.summarizeResults(results),
          });
        },
      });
      return {
        ceilings: report.ceilings,
        summary: opperf.summarizeResults(results),
        html: opperf.formatReport(report, "html"),
      };
    } catch (error) {
      if (error === signal.reason) return null;
      throw error;
    }
  }

  stopBenchmark(): void {
    this.#benchmark?.abort();
  }

  #assertNotTuning(): void {
    if (this.#tuner?.isRunning) throw new Error("Fine-tuning is using the device. Let it finish, or stop it.");
  }

  #takeUp(isOwner: boolean): Promise<void> {
    this.#isOwner = isOwner;
    this.#training = new Training(this.#mnist, this.#onProgress);
    return this.#training.restore(isOwner);
  }
}

expose(Engine);
