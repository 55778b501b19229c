// The process that one library runs one workload in. It is idle except while it answers a request.
import type { Job, Library, LibraryModule } from "./library.ts";
import type { Reply, Request, Timing } from "./protocol.ts";
import type { Kind, Workload } from "./workloads.ts";

let library: Library;
let job: Job;

function build<K extends Kind>({ kind, sizes }: Workload<K>): Promise<Job> {
  const builder = library.builders[kind];
  if (!builder) throw new Error("not written for this library");
  return builder(sizes);
}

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

async function answer(request: Request): Promise<Timing> {
  if (request.type === "sample") {
    return watchingGpu((): Promise<Timing> => sample(request.steps, request.count, request.ms));
  }
  const module: LibraryModule = await import(request.library);
  library = await module.start(request.device);
  return watchingGpu(async (): Promise<Timing> => {
    job = await build(request.workload);
    return sample(1, 1, 0);
  });
}

process.on("message", async (request: Request): Promise<void> => {
  const reply = await answer(request).catch(
    (error: unknown): Reply => ({ error: error instanceof Error ? error.message : String(error) }),
  );
  process.send?.(reply);
});

// The peers' threads would keep an orphan alive.
process.on("disconnect", (): never => process.exit());
