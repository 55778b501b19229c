import { expose } from "comlink";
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
import type { Progress as BenchmarkProgress, Report, Size } from "kindling/opperf";
import { type Progress, SIDE } from "../protocol.ts";
import { Explainer } from "./explainer.ts";
import { Mnist } from "./mnist.ts";
import { ownSavedRun } from "./saved-run.ts";
import { Training } from "./training.ts";

/** How long the page before a reload may take to let go of the saved run. */
const HANDOVER_MS = 1000;

/** All of Kindling runs in this worker, so that no step holds up the page. */
export class Engine {
  readonly #mnist: Mnist;
  readonly #onProgress: (progress: Progress) => void;
  #training!: Training;
  #isOwner = false;
  #explainer: Explainer | undefined;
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

  /** Pauses training, which would spoil the timings. Gives null if it is stopped. */
  async benchmark(
    ops: string[] | undefined,
    size: Size,
    onProgress: (progress: BenchmarkProgress) => void,
  ): Promise<{ report: Report; html: string } | null> {
    this.#benchmark = new AbortController();
    const { signal } = this.#benchmark;
    const [{ formatReport, runPerformanceTest }] = await Promise.all([import("kindling/opperf"), this.pause()]);
    const profiler = deviceInfo().features.timestamps?.enabled === false ? "wall" : "native";
    try {
      const report = await runPerformanceTest(ops, {
        sizes: [size],
        profiler,
        warmup: 2,
        runs: 10,
        signal,
        onProgress,
      });
      return { report, html: formatReport(report, "html") };
    } catch (error) {
      if (error === signal.reason) return null;
      throw error;
    }
  }

  stopBenchmark(): void {
    this.#benchmark?.abort();
  }

  #takeUp(isOwner: boolean): Promise<void> {
    this.#isOwner = isOwner;
    this.#training = new Training(this.#mnist, this.#onProgress);
    return this.#training.restore(isOwner);
  }
}

expose(Engine);
