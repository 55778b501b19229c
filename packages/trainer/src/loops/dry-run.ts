import { getRandomState, scope, setRandomState } from "@kindling/tensor";
import type { BatchSource } from "../data/batch-source.ts";
import type { TrainingModule } from "../hooks/module.ts";
import { metricsIn } from "../support/metrics.ts";
import { modulesInEvalMode, setModes } from "../support/modes.ts";
import { release, snapshot } from "../support/tensors.ts";

/** Runs `work`, then puts back the weights, what is frozen, the metrics, the loader's state and the random state. */
export async function withoutTrace(
  module: TrainingModule,
  source: BatchSource,
  work: () => Promise<void>,
): Promise<void> {
  const owners = [module, ...metricsIn(module).values(), source];
  const states = scope(() => snapshot(owners.map((owner) => owner.stateDict())));
  const random = getRandomState();
  const trainable = new Map(module.parameters().map((parameter) => [parameter, parameter.requiresGrad]));
  const inEvalMode = modulesInEvalMode(module);
  try {
    await work();
  } finally {
    for (const [index, owner] of owners.entries()) await owner.loadStateDict(states[index] as never);
    release(states, "the dry run ended");
    setRandomState(random);
    module.zeroGrad();
    for (const [parameter, requiresGrad] of trainable) parameter.requiresGrad = requiresGrad;
    setModes(module, inEvalMode);
  }
}
