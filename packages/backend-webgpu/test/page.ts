import { checkJob, Job } from "@kindling/kernel-suite";
import { createWebGpuBackend, type WebGpuBackend, type WebGpuOptions } from "../src/index.ts";
import { CASES } from "./cases.ts";

let backend: WebGpuBackend;

export async function start(options: WebGpuOptions) {
  backend = await createWebGpuBackend(options);
}

export async function check(title: string) {
  const job = new Job(backend, title);
  CASES[title](job);
  return (await checkJob(job)).buffers.length;
}

export function destroyAndRead() {
  backend.gpuDevice.destroy();
  return backend.synchronize();
}
