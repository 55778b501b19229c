import type { Module } from "@kindling/nn";
import type { HookRunner } from "../hooks/hook-runner.ts";
import type { TrainerLink, TrainingModule } from "../hooks/module.ts";
import type { Call } from "../session.ts";
import { metricsIn } from "../support/metrics.ts";
import { isHeldInEvalMode, modulesInEvalMode } from "../support/modes.ts";

/** A call of a trainer, as far as it concerns other calls. */
interface ModuleUser extends TrainerLink {
  readonly call: Call;
  readonly hooks: HookRunner;
}

const users: ModuleUser[] = [];
/** The modules whose last run ended in an error or an abort, with its epoch still open. */
const interrupted = new WeakSet<TrainingModule>();

/** Runs `work`, unless another call is using the module in a way that would spoil the results of either. */
export async function withModule<R>(user: ModuleUser, work: () => Promise<R>): Promise<R> {
  const { module, stage } = user.call;
  const lenders = users.filter((other) => conflict(other.call, user.call));
  const busy = lenders.find((other) => !mayLend(other, user.call));
  if (busy) {
    throw new Error(
      `${stage}: another Trainer is running ${busy.call.stage} on this model. Await that first, or use a copy of the model. ` +
        "Only predict without a ckptPath can run several times at once.",
    );
  }
  // Only now, as a checkpoint of the interrupted run needs its half-filled metrics.
  if (interrupted.delete(module)) for (const metric of metricsIn(module).values()) metric.reset();
  users.push(user);
  const result = work()
    .catch((error: unknown) => {
      const isAlone = !users.some((other) => other !== user && other.call.module === module);
      if (user.runner.hasHadBatch && isAlone) interrupted.add(module);
      throw error;
    })
    .finally(() => {
      users.splice(users.indexOf(user), 1);
      const other = users.findLast(({ call }) => call.module === module);
      if (other) module.attach(other);
    });
  for (const { hooks } of lenders) hooks.borrowers.push(result);
  return result;
}

function changesWeights({ stage, ckptPath }: Call): boolean {
  return stage === "fit" || ckptPath !== undefined;
}

function conflict(a: Call, b: Call): boolean {
  const changes = changesWeights(a) || changesWeights(b);
  if (a.module === b.module) return changes || a.stage !== "predict" || b.stage !== "predict";
  return changes && shareLayers(a.module, b.module);
}

/** Frozen layers in eval mode are safe to share, and so are those without state. */
function shareLayers(a: Module, b: Module): boolean {
  const [inB, inEvalMode] = [new Set(b.modules()), new Set(modulesInEvalMode(a))];
  return a.namedModules().some(([name, layer]) => {
    if (!inB.has(layer)) return false;
    const parameters = layer.parameters();
    const hasState = parameters.length + layer.buffers().length > 0;
    return inEvalMode.has(name) ? parameters.some(({ requiresGrad }) => requiresGrad) : hasState;
  });
}

/** A run that is in a hook stands still, so the hook may evaluate the module with another trainer. */
function mayLend({ hooks: { current }, call: { module } }: ModuleUser, call: Call): boolean {
  if (current === "onFitEnd" || current === "teardown" || call.isDryRun) return true;
  return current !== null && !changesWeights(call) && (call.stage === "predict" || !isHeldInEvalMode(module));
}
