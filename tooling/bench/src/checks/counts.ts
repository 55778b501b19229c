import { buildJob, type StepCost } from "../library.ts";
import type { Options } from "../options.ts";
import type { Workload } from "../workloads.ts";
import type { Check, Finding } from "./finding.ts";

const MOST_DISPATCHES: Readonly<Record<string, number>> = { mlp: 25, cnn: 60, "gpt-tiny": 200 };
/** The first step also creates the optimizer's state. */
const COLD_STEPS = 3;

async function costOn(device: GPUDevice, workload: Workload): Promise<StepCost> {
  const { createWebGpuBackend } = await import("@kindling/backend-webgpu");
  const { libraryOn } = await import("../kindling/library.ts");
  const library = libraryOn(await createWebGpuBackend({ device }));
  const job = await buildJob(library, workload);
  for (let i = 0; i < COLD_STEPS; i++) {
    await job.step();
    await job.finish();
  }
  return library.costOf(job);
}

export const counts: Check = {
  summary: "what a warm step asks of a GPU; needs none",
  workloads: Object.keys(MOST_DISPATCHES),
  async *run({ workloads }: Options): AsyncGenerator<Finding> {
    const { GPU_MODELS, idleGpu } = await import("../kindling/idle-gpu.ts");
    for (const [name, workload] of workloads) {
      for (const [gpu, model] of Object.entries(GPU_MODELS)) {
        const cost = await costOn(idleGpu(model), workload);
        const subject = `${name}, ${gpu}`;
        yield { subject, value: cost.dispatches, unit: "dispatches", atMost: MOST_DISPATCHES[name] };
        yield { subject, value: Number(cost.submits), unit: "submits", atMost: 1 };
        yield { subject, value: Number(cost.readbacks), unit: "readbacks", atMost: 0 };
        yield { subject, value: Number(cost.uploadedBytes) / 1e3, unit: "kB uploaded" };
        yield { subject, value: cost.kernelBytes / 1e6, unit: "MB in kernels' buffers" };
      }
    }
  },
};
