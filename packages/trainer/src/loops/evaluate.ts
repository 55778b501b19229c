import { getRandomState, noGrad, setRandomState } from "@kindling/tensor";
import type { TrainingModule } from "../module.ts";
import type { Run } from "../run.ts";
import { release, snapshot } from "../tensors.ts";
import { withBatch } from "./batch.ts";
import type { Feed } from "./feed.ts";

export type Evaluation = "Validation" | "Test" | "Predict";

export const STEPS = { Validation: "validationStep", Test: "testStep", Predict: "predictStep" } as const;

/** For each loader, what was logged for the epoch and, from `predict`, the outputs. */
export interface Evaluated {
  readonly metrics: Record<string, number>[];
  readonly outputs: unknown[][];
}

/** One pass over the evaluation loaders, in eval mode and without gradients. */
export async function evaluate(run: Run, kind: Evaluation): Promise<Evaluated> {
  const { hooks, logs, module, progress } = run;
  const inEvalMode = modulesInEvalMode(module);
  run.evalModesBefore = inEvalMode;
  module.eval();
  try {
    await hooks.all(`on${kind}Start`);
    await hooks.all(`on${kind}EpochStart`);
    const outputs: unknown[][] = [];
    for (const [index, feed] of run.evalFeeds.entries()) outputs.push(await evaluateLoader(run, kind, feed, index));
    await logs.reduceEpoch("eval");
    await hooks.all(`on${kind}EpochEnd`);
    const metrics = await logs.closeEpoch("eval");
    if (run.stage === "fit" && !run.sanityChecking) {
      progress.validationDue = false;
      progress.validations++;
    }
    await hooks.all(`on${kind}End`);
    return { metrics, outputs };
  } finally {
    setModes(module, inEvalMode);
    run.evalModesBefore = null;
  }
}

/** A short validation that leaves no trace in the logs or the random state. */
export async function checkSanity(run: Run): Promise<void> {
  const random = getRandomState();
  run.sanityChecking = true;
  await run.hooks.ofCallbacks("onSanityCheckStart");
  await evaluate(run, "Validation");
  await run.hooks.ofCallbacks("onSanityCheckEnd");
  run.sanityChecking = false;
  run.logs.latest.clear();
  setRandomState(random);
}

export function modulesInEvalMode(module: TrainingModule): string[] {
  return module.namedModules().flatMap(([name, { training }]) => (training ? [] : [name]));
}

export function setModes(module: TrainingModule, inEvalMode: readonly string[]): void {
  const names = new Set(inEvalMode);
  // Through `train` first, which a module may override.
  module.train(!names.has(""));
  for (const [name, each] of module.namedModules()) each.training = !names.has(name);
}

async function evaluateLoader(run: Run, kind: Evaluation, feed: Feed, dataloaderIdx: number): Promise<unknown[]> {
  const { hooks, logs, module } = run;
  const step = kind === "Predict" && !module.predictStep ? "forward" : STEPS[kind];
  const outputs: unknown[] = [];
  let batchIdx = 0;
  for await (const loaded of feed.batches({ epoch: run.progress.epoch, device: run.device })) {
    await withBatch(run, loaded, dataloaderIdx, async (batch) => {
      await hooks.all(`on${kind}BatchStart`, batch, batchIdx, dataloaderIdx);
      const args = step === "forward" ? [batch] : [batch, batchIdx, dataloaderIdx];
      const output = run.region(step, () =>
        noGrad(() => snapshot(hooks.ofModuleSync(step as keyof TrainingModule, ...args))),
      );
      await logs.keepUp();
      await hooks.all(`on${kind}BatchEnd`, output, batch, batchIdx, dataloaderIdx);
      if (kind === "Predict") outputs.push(output);
      else release(output, `on${kind}BatchEnd returned`);
    });
    if (!run.sanityChecking) logs.endStep("eval", run.progress.evalBatches++, true);
    await run.yieldNowAndThen();
    // Inside `fit` a validation always ends, so that the checkpoint after it holds no half-updated metric.
    if (run.stage !== "fit") run.signal?.throwIfAborted();
    if (++batchIdx >= run.settings.numSanityValSteps && run.sanityChecking) break;
  }
  return outputs;
}
