// One library running one workload, in a process or a page of its own.
import { buildJob, type Job, type Library, type LibraryModule } from "./library.ts";
import type { Reply, Request, Timing } from "./protocol.ts";

type Loader = (url: string) => Promise<LibraryModule>;

let library: Library;
let job: Job;

async function sample(steps: number, count: number, ms: number): Promise<Timing> {
  const timing: Timing = { samples: [] };
  const end = performance.now() + ms;
  do {
    const start = performance.now();
    for (let i = 0; i < steps; i++) await job.step();
    timing.loss = await job.finish();
    timing.samples.push((performance.now() - start) / steps);
  } while (timing.samples.length < count && performance.now() < end);
  return timing;
}

/** WebGPU skips invalid work silently, which would otherwise be timed as very fast work. */
async function watchingGpu(work: () => Promise<Timing>): Promise<Timing> {
  const { gpu } = library;
  if (!gpu) return work();
  gpu.pushErrorScope("validation");
  gpu.pushErrorScope("out-of-memory");
  const timing = await work();
  const error = (await gpu.popErrorScope()) ?? (await gpu.popErrorScope());
  if (error) throw new Error(`WebGPU: ${error.message}`);
  return timing;
}

async function perform(request: Request, load: Loader): Promise<Timing> {
  if (request.type === "cost") return { samples: [], cost: await library.costOf?.(job) };
  if (request.type === "sample") {
    return watchingGpu((): Promise<Timing> => sample(request.steps, request.count, request.ms));
  }
  library = await (await load(request.library)).start(request.setup);
  return watchingGpu(async (): Promise<Timing> => {
    job = await buildJob(library, request.workload);
    return { ...(await sample(1, 1, 0)), description: library.description };
  });
}

export function answer(request: Request, load: Loader): Promise<Reply> {
  return perform(request, load).catch(
    (error: unknown): Reply => ({ error: error instanceof Error ? error.message : String(error) }),
  );
}
