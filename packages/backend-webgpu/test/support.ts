import { type SoftwareAdapter, testBackendOptions, useSoftwareAdapter } from "@kindling/adapters";
import type { Allocation, Backend, RunReport } from "@kindling/graph";
import { Job } from "@kindling/kernel-suite";
import { loadGpu } from "../src/device/gpu-node.ts";
import { createWebGpuBackend, type WebGpuBackend, type WebGpuOptions } from "../src/index.ts";

export function open(adapter: SoftwareAdapter, options: WebGpuOptions = {}): Promise<WebGpuBackend> {
  useSoftwareAdapter(adapter);
  return createWebGpuBackend({ ...testBackendOptions, ...options });
}

/** A device as a user would bring it: with the default limits, and only these features. */
export async function ownDevice(adapter: SoftwareAdapter, features: GPUFeatureName[] = []): Promise<GPUDevice> {
  useSoftwareAdapter(adapter);
  const gpu = await loadGpu(true, testBackendOptions.dawnToggles);
  const found = await gpu.requestAdapter();
  if (!found) throw new Error(`${adapter} gave no adapter`);
  return found.requestDevice({ requiredFeatures: features });
}

export function named(op: string): RunReport {
  return { describe: () => op, fault: (_site, value) => new Error(`${op}: ${value} is out of range`) };
}

/** `(input, output) => void`, which queues `output = 2 * input`. */
export function doubling(backend: Backend, length: number, op = "double") {
  const job = new Job(backend);
  job.map([length], (body) => body.output(body.input().mul(2)));
  const executable = prepareApart(job);
  return (input: Allocation, output: Allocation) => executable.run([input, output], new Int32Array(0), named(op));
}

/** Prepares a job with each buffer as a whole allocation. */
export function prepareApart(job: Job) {
  const buffers = job.buffers.map(({ contents }, allocation) => ({
    allocation,
    byteOffset: 0,
    bytes: contents.byteLength,
  }));
  return job.backend.prepare({ kernels: job.kernels, buffers, numberCount: job.numbers.length });
}

export function upload(backend: Backend, values: ArrayLike<number>): Allocation {
  const allocation = backend.allocate(values.length * 4);
  backend.write(allocation, Float32Array.from(values));
  return allocation;
}

export async function download(backend: Backend, allocation: Allocation, length = allocation.bytes / 4) {
  return [...new Float32Array(await backend.read(allocation, 0, length * 4))];
}
