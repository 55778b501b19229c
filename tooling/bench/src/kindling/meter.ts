import type { WebGpuBackend, WebGpuCounters } from "@kindling/backend-webgpu";
import { type Backend, buffersOf, type Executable, type Kernel, type Plan } from "@kindling/graph";
import type { Job, StepCost } from "../library.ts";
import { median } from "../median.ts";

const MOST_STEPS = 21;
const PATIENCE_MS = 1000;

/** Watches a backend from before its first plan, and gives a function that counts what a job's warm step costs. */
export function meter(backend: Backend | WebGpuBackend): (job: Job) => Promise<StepCost> {
  let runs: { plan: Plan; ms: number }[] | undefined;
  const prepare = backend.prepare.bind(backend);
  backend.prepare = (plan: Plan): Executable => {
    const executable = prepare(plan);
    return {
      dispose: (): void => executable.dispose(),
      run(allocations, numbers, report): void {
        const start = runs ? performance.now() : 0;
        executable.run(allocations, numbers, report);
        runs?.push({ plan, ms: performance.now() - start });
      },
    };
  };

  async function costOfStep(job: Job): Promise<StepCost> {
    const counters = (): WebGpuCounters | undefined => ("counters" in backend ? backend.counters() : undefined);
    const before = counters();
    const seen: NonNullable<typeof runs> = [];
    runs = seen;
    const start = performance.now();
    // The GPU's commands are submitted in a microtask, which comes before this await ends.
    await job.step();
    const ms = performance.now() - start;
    runs = undefined;
    const after = counters();
    await job.finish();

    const kernelBytes = sum(seen.map(({ plan }) => bytesOf(plan)));
    if (!before || !after) {
      const dispatches = sum(seen.map(({ plan }) => plan.kernels.length));
      return { dispatches, kernelBytes, hostMs: ms - sum(seen.map((run) => run.ms)) };
    }
    const added = (name: keyof WebGpuCounters): number => after[name] - before[name];
    return {
      dispatches: added("dispatches"),
      submits: added("submits"),
      readbacks: added("readbacks"),
      uploadedBytes: added("uploadedBytes"),
      kernelBytes,
      hostMs: ms,
    };
  }

  return async (job: Job): Promise<StepCost> => {
    const end = performance.now() + PATIENCE_MS;
    const costs = [await costOfStep(job)];
    while (costs.length < MOST_STEPS && performance.now() < end) costs.push(await costOfStep(job));
    return { ...costs[costs.length - 1], hostMs: median(costs.map(({ hostMs }: StepCost): number => hostMs)) };
  };
}

function bytesOf({ kernels, buffers }: Plan): number {
  const touched = kernels.flatMap((kernel: Kernel): number[] => {
    const { reads, writes } = buffersOf(kernel);
    return [...new Set(reads), ...new Set(writes)];
  });
  return sum(touched.map((buffer: number): number => buffers[buffer].bytes));
}

function sum(values: number[]): number {
  return values.reduce((a: number, b: number): number => a + b, 0);
}
