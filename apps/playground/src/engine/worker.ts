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
import { Training } from "./training.ts";

/** All of Kindling runs in this worker, so that no step holds up the page. */
export class Engine {
  readonly #mnist: Mnist;
  readonly #onProgress: (progress: Progress) => void;
  #training!: Training;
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
    await this.#newTraining();
    return result;
  }

  train(): void {
    this.#training.start();
  }

  pause(): Promise<void> {
    return this.#training.pause();
  }

  async reset(): Promise<void> {
    await this.#training.discard();
    await this.#newTraining();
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

  #newTraining(): Promise<void> {
    this.#training = new Training(this.#mnist, this.#onProgress);
    return this.#training.restore();
  }
}

expose(Engine);
