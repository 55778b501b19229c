import { checkJob, Job } from "@kindling/kernel-suite";
import { createWebGpuBackend } from "../src/index.ts";
import { CASES } from "./cases.ts";

const outcomeOf = (work: Promise<unknown>) => work.then(() => "ok", String);

const results: Record<string, string> = { software: await outcomeOf(createWebGpuBackend()) };
try {
  const backend = await createWebGpuBackend({ allowSoftware: true });
  for (const [title, build] of Object.entries(CASES)) {
    const job = new Job(backend, title);
    build(job);
    results[title] = await outcomeOf(checkJob(job));
  }
  backend.gpuDevice.destroy();
  results.destroyed = await outcomeOf(backend.synchronize());
} catch (error) {
  results.error = String(error);
}
await fetch("/results", { method: "POST", body: JSON.stringify(results) });
