import * as optim from "@kindling/optim";
import { tensor } from "@kindling/tensor";
import { assertMatches } from "../compare.ts";
import { type Case, type Context, exported } from "../topic.ts";
import type { OptimizerClass } from "./optimizers.ts";

export interface SchedulerSpec {
  readonly scheduler: string;
  readonly options: object;
  readonly schedulers?: SchedulerSpec[];
}

interface SchedulerCase extends Case, SchedulerSpec {
  readonly optimizer: string;
  readonly baseLrs: number[];
  readonly steps: number;
  readonly metrics?: number[];
  readonly lrs: number[][];
  readonly momentums?: number[][];
}

type SchedulerClass = new (optimizer: optim.Optimizer, options: object) => optim.LRScheduler;

export async function check(testCase: SchedulerCase, { tolerance }: Context): Promise<void> {
  const groups = testCase.baseLrs.map((lr) => ({ params: [tensor(0, { requiresGrad: true })], lr }));
  const optimizer = new (exported<OptimizerClass>(optim, testCase.optimizer))(groups);
  const scheduler = makeScheduler(optimizer, testCase);

  for (let k = 0; k <= testCase.steps; k++) {
    if (k > 0) scheduler.step(testCase.metrics?.[k - 1]);
    const lrs = optimizer.paramGroups.map(({ lr }) => lr);
    await assertMatches(`lrs[${k}]`, lrs, testCase.lrs[k], tolerance);
    await assertMatches(`getLastLr() at ${k}`, scheduler.getLastLr(), testCase.lrs[k], tolerance);
    if (!testCase.momentums) continue;
    const momentums = optimizer.paramGroups.map(
      (group) => Reflect.get(group, "betas")?.[0] ?? Reflect.get(group, "momentum"),
    );
    await assertMatches(`momentums[${k}]`, momentums, testCase.momentums[k], tolerance);
  }
}

export function makeScheduler(optimizer: optim.Optimizer, spec: SchedulerSpec): optim.LRScheduler {
  const schedulers = spec.schedulers?.map((child) => makeScheduler(optimizer, child));
  if (spec.scheduler === "ChainedScheduler") return new optim.ChainedScheduler(schedulers ?? []);
  const options = schedulers ? { ...spec.options, schedulers } : spec.options;
  return new (exported<SchedulerClass>(optim, spec.scheduler))(optimizer, options);
}
