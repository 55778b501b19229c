import { Tensor } from "@kindling/tensor";
import { accumulationAt } from "../callbacks/accumulation-scheduler.ts";
import { isRecord, show } from "../options/checks.ts";
import type { Run } from "../run.ts";
import { snapshot } from "../tensors.ts";
import { parametersOf } from "./configuration.ts";
import type { Optimization } from "./optimization.ts";

/** One optimizer's part of a batch. */
interface Turn {
  readonly run: Run;
  readonly optimization: Optimization;
  readonly index: number;
  readonly isLastTurn: boolean;
}

/** Trains on one batch and counts its step, if it takes one. Returns the output for `onTrainBatchEnd`. */
export async function trainOn(run: Run, optimization: Optimization, batch: unknown, isLast: boolean): Promise<unknown> {
  const { module, progress } = run;
  if (!module.automaticOptimization || optimization.optimizers.length === 0) return bareStep(run, optimization, batch);
  const window = accumulationAt(run, progress.epoch);
  const steps = isLast || progress.accumulated + 1 >= window;
  const outputs = await takeTurns(run, optimization, (turn) => {
    const closure = (): unknown => computeGradients(turn, batch, window);
    return steps ? stepOptimizer(turn, closure) : run.region("trainingStep", () => snapshot(closure()));
  });
  if (steps) countStep(run);
  else progress.accumulated++;
  return outputs.length === 1 ? outputs[0] : outputs;
}

/** Steps with the gradients of a window that the end of the data has cut short. */
export async function flushAccumulated(run: Run, optimization: Optimization): Promise<void> {
  if (run.progress.accumulated === 0) return;
  await takeTurns(run, optimization, (turn) => stepOptimizer(turn, () => undefined));
  countStep(run);
}

function countStep({ progress }: Run): void {
  progress.globalStep++;
  progress.epochSteps++;
  progress.accumulated = 0;
}

/** `trainingStep` alone: in manual optimization, or with nothing to optimize. */
function bareStep(run: Run, optimization: Optimization, batch: unknown): unknown {
  optimization.wasStepped = optimization.optimizers.length === 0;
  const output = run.region("trainingStep", () => {
    const returned = run.hooks.ofModuleSync("trainingStep", batch, run.progress.batch, 0);
    // It need not have gone through `manualBackward`.
    const loss = isRecord(returned) ? returned.loss : returned;
    if (loss instanceof Tensor) run.logs.watchLoss(loss);
    optimization.updateScale();
    return snapshot(returned);
  });
  if (optimization.wasStepped) countStep(run);
  return output;
}

async function takeTurns(run: Run, optimization: Optimization, take: (turn: Turn) => unknown): Promise<unknown[]> {
  const active = optimization.active();
  const outputs: unknown[] = [];
  const toggles = optimization.optimizers.length > 1;
  for (const index of active) {
    const optimizer = optimization.optimizers[index];
    if (toggles) run.module.toggleOptimizer(optimizer);
    outputs.push(await take({ run, optimization, index, isLastTurn: index === active.at(-1) }));
    if (toggles) run.module.untoggleOptimizer(optimizer);
  }
  return outputs;
}

async function stepOptimizer(turn: Turn, closure: () => unknown): Promise<unknown> {
  const { run, optimization, index } = turn;
  if (!run.strategy.exchangeGradients) return run.region("optimizerStep", () => snapshot(callStepHook(turn, closure)));
  const output = run.region("trainingStep", () => snapshot(closure()));
  await run.strategy.exchangeGradients(parametersOf(optimization.optimizers[index]));
  let calls = 0;
  const replay = (): unknown => {
    if (calls++ === 0) return output;
    throw new Error(
      "on several ranks, optimizerStep can run its closure only once: the gradients are exchanged before",
    );
  };
  run.region("optimizerStep", () => void callStepHook(turn, replay));
  return output;
}

function callStepHook({ run, optimization, index, isLastTurn }: Turn, closure: () => unknown): unknown {
  const outputs: unknown[] = [];
  const lossOfClosure = (): Tensor | null => lossIn(outputs[outputs.push(closure()) - 1]);
  const { epoch, batch } = run.progress;
  run.hooks.ofModuleSync("optimizerStep", epoch, batch, optimization.optimizers[index], lossOfClosure, index);
  if (outputs.length === 0) {
    throw new Error("optimizerStep did not run its closure. Call closure(), or optimizer.step(closure).");
  }
  if (isLastTurn) optimization.updateScale();
  return outputs.at(-1);
}

function computeGradients({ run, optimization, index }: Turn, batch: unknown, window: number): unknown {
  const { hooks, progress } = run;
  const optimizer = optimization.optimizers[index];
  const output = hooks.ofModuleSync("trainingStep", batch, progress.batch, index);
  const loss = lossIn(output);
  if (progress.accumulated === 0) {
    hooks.allSync("onBeforeZeroGrad", optimizer);
    hooks.ofModuleSync("optimizerZeroGrad", progress.epoch, progress.batch, optimizer, index);
  }
  if (loss) {
    run.logs.watchLoss(loss);
    optimization.backward(window === 1 ? loss : loss.div(window));
  } else run.logs.warnOnce("trainingStep returned no loss, so its batch adds no gradient");
  return output;
}

function lossIn(output: unknown): Tensor | null {
  if (output === undefined || output === null) return null;
  const loss = isRecord(output) ? output.loss : output;
  if (!(loss instanceof Tensor)) {
    throw new TypeError(`trainingStep must return a loss tensor, { loss } or nothing, not ${show(output)}`);
  }
  if (loss.numel() === 1) return loss;
  throw new TypeError(`trainingStep returned a loss of shape [${loss.shape.join(", ")}]. Reduce it, as with mean().`);
}
