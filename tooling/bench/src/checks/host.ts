import { buildJob } from "../library.ts";
import { median } from "../median.ts";
import type { Options } from "../options.ts";
import type { Check, Finding } from "./finding.ts";

const MOST_MS: Readonly<Record<string, { compile: number; replay?: number }>> = {
  mlp: { compile: 0.3 },
  cnn: { compile: 0.6 },
  "gpt-tiny": { compile: 2, replay: 0.5 },
};
/** JavaScript that runs only a few times in a step takes hundreds of steps to be optimised. */
const [EARLY, STEPS, SMOKE_STEPS] = [25, 2000, 50];

export const host: Check = {
  summary: "the JavaScript of a step on a GPU, with compile and with replay; needs none",
  workloads: Object.keys(MOST_MS),
  async *run({ workloads, smoke }: Options): AsyncGenerator<Finding> {
    const { createWebGpuBackend } = await import("@kindling/backend-webgpu");
    const { GPU_MODELS, idleGpu } = await import("../kindling/idle-gpu.ts");
    const { libraryOn } = await import("../kindling/library.ts");
    for (const mode of ["compile", "replay"] as const) {
      for (const [name, workload] of workloads) {
        const backend = await createWebGpuBackend({ device: idleGpu(GPU_MODELS["large GPU"]) });
        const job = await buildJob(libraryOn(backend, "float32", mode === "replay"), workload);
        const times: number[] = [];
        while (times.length < (smoke ? SMOKE_STEPS : STEPS)) {
          const start = performance.now();
          await job.step();
          times.push(performance.now() - start);
          await job.finish();
        }
        const [subject, warm] = [`${name}, ${mode}`, median(times.slice(times.length / 2))];
        const atMost = MOST_MS[name]?.[mode];
        yield { subject, value: median(times.slice(0, EARLY)), unit: `ms in the first ${EARLY} steps`, atMost };
        yield { subject, value: warm, unit: "ms when warm", atMost };
      }
    }
  },
};
