import { getRandomState, noGrad, setRandomState } from "@kindling/tensor";
import type { BatchSource } from "../data/batch-source.ts";
import type { Strategy } from "../data-parallel/strategy.ts";
import type { HookRunner } from "../hooks/hook-runner.ts";
import type { TrainingModule } from "../hooks/module.ts";
import type { Logbook } from "../logging/logbook.ts";
import { holdInEvalMode } from "../support/modes.ts";
import type { Progress } from "../support/progress.ts";
import { release, snapshot } from "../support/tensors.ts";
import type { BatchRunner } from "./batch-runner.ts";

/** What each kind of evaluation is called in hooks, modules, data modules and options. */
export const EVALUATIONS = {
  validate: { hook: "Validation", step: "validationStep", loader: "valDataloader", limit: "limitValBatches" },
  test: { hook: "Test", step: "testStep", loader: "testDataloader", limit: "limitTestBatches" },
  predict: { hook: "Predict", step: "predictStep", loader: "predictDataloader", limit: "limitPredictBatches" },
} as const;

export type Evaluation = keyof typeof EVALUATIONS;

/** What was logged for the epoch, by loader, and from `predict` the output of each batch. */
export interface Evaluated {
  readonly metrics: Record<string, number>[];
  readonly outputs: unknown[];
}

interface Parts {
  readonly module: TrainingModule;
  readonly hooks: HookRunner;
  readonly logs: Logbook;
  readonly runner: BatchRunner;
  readonly strategy: Strategy;
  readonly progress: Readonly<Pick<Progress, "epoch" | "globalStep">> & Pick<Progress, "evalBatches">;
  /** Ends the pass after the batch under way. */
  readonly signal?: AbortSignal;
}

/** A pass over the evaluation loaders, in eval mode and without gradients. */
export class EvaluationLoop {
  readonly sources: readonly BatchSource[];
  readonly #kind: Evaluation;
  readonly #parts: Parts;
  /** During the sanity check, how many batches it takes from each loader. */
  #sanityBatches: number | null = null;

  constructor(kind: Evaluation, sources: readonly BatchSource[], parts: Parts) {
    this.sources = sources;
    this.#kind = kind;
    this.#parts = parts;
  }

  get sanityChecking(): boolean {
    return this.#sanityBatches !== null;
  }

  /** `whenLogged` runs once the epoch's values are complete, before the last hook. */
  async run(whenLogged?: () => void): Promise<Evaluated> {
    const { hooks, logs, module, strategy } = this.#parts;
    const { hook } = EVALUATIONS[this.#kind];
    const restoreModes = holdInEvalMode(module);
    try {
      await hooks.all(`on${hook}Start`);
      await hooks.all(`on${hook}EpochStart`);
      const outputs: unknown[] = [];
      for (const index of this.sources.keys()) await this.#runLoader(index, outputs);
      strategy.spanMetrics?.(module);
      await logs.reduceEpoch("eval");
      await hooks.all(`on${hook}EpochEnd`);
      const metrics = await logs.closeEpoch("eval", this.sources.length);
      whenLogged?.();
      await hooks.all(`on${hook}End`);
      return { metrics, outputs };
    } finally {
      restoreModes();
    }
  }

  /** A short validation that leaves no trace in the logs or the random state. */
  async checkSanity(batches: number): Promise<void> {
    const { hooks, logs } = this.#parts;
    const random = getRandomState();
    this.#sanityBatches = batches;
    await logs.discarding(async () => {
      await hooks.ofCallbacks("onSanityCheckStart");
      await this.run();
      await hooks.ofCallbacks("onSanityCheckEnd");
    });
    this.#sanityBatches = null;
    setRandomState(random);
  }

  async #runLoader(dataloaderIdx: number, outputs: unknown[]): Promise<void> {
    const { runner, hooks, logs, module, progress, signal } = this.#parts;
    const { hook, step: own } = EVALUATIONS[this.#kind];
    const step = module[own] ? own : ("forward" as typeof own);
    let batchIdx = 0;
    for await (const loaded of this.sources[dataloaderIdx].batches({ epoch: progress.epoch, device: runner.device })) {
      await runner.withBatch(loaded, this.sources.length > 1 ? dataloaderIdx : null, async (batch) => {
        await hooks.all(`on${hook}BatchStart`, batch, batchIdx, dataloaderIdx);
        const args = step === own ? [batch, batchIdx, dataloaderIdx] : [batch];
        const index = batchIdx;
        const output = await runner.atomically({ place: () => this.#describe(index, dataloaderIdx) }, () =>
          runner.runPart(step, true, () => noGrad(() => snapshot(hooks.ofModuleSync(step, ...args)))),
        );
        await runner.waitForDevice();
        await hooks.all(`on${hook}BatchEnd`, output, batch, batchIdx, dataloaderIdx);
        if (hook === "Predict") outputs.push(output);
        else release(output, `on${hook}BatchEnd returned`);
      });
      if (!this.sanityChecking) logs.endStep("eval", progress.evalBatches++, true);
      await runner.yieldNowAndThen();
      signal?.throwIfAborted();
      if (++batchIdx === this.#sanityBatches) break;
    }
  }

  #describe(batchIdx: number, dataloaderIdx: number): string {
    const { globalStep } = this.#parts.progress;
    const loader = this.sources.length > 1 ? ` of loader ${dataloaderIdx}` : "";
    return `${EVALUATIONS[this.#kind].step}, batch ${batchIdx}${loader}${globalStep > 0 ? `, after step ${globalStep}` : ""}`;
  }
}
