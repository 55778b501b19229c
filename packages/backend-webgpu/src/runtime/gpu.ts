import { OutOfMemoryError } from "@kindling/graph";
import type { WebGpuCounters } from "./counters.ts";

/** `GPUBufferUsage`, which is not a global in Node. */
export const Usage = {
  mapRead: 1,
  copySource: 4,
  copyTarget: 8,
  uniform: 64,
  storage: 128,
  queryResolve: 512,
} as const;

/** A device, with a count of what it is asked to do. */
export class Gpu {
  readonly device: GPUDevice;
  readonly counters: WebGpuCounters = {
    submits: 0,
    dispatches: 0,
    pipelines: 0,
    bindGroups: 0,
    buffers: 0,
    uploads: 0,
    uploadedBytes: 0,
    readbacks: 0,
  };

  constructor(device: GPUDevice) {
    this.device = device;
  }

  createBuffer(size: number, usage: number): GPUBuffer {
    this.counters.buffers++;
    return this.device.createBuffer({ size, usage });
  }

  /** Waits to hear that the memory is there, since one use of a failed buffer would void a whole submit. */
  async createLargeBuffer(size: number, usage: number): Promise<GPUBuffer> {
    const [buffer, failure] = watch(this.device, () => this.createBuffer(size, usage));
    const error = await failure;
    if (error) throw new OutOfMemoryError(`the GPU has no room for a buffer of ${size} bytes`, { cause: error });
    return buffer;
  }

  /** Takes effect before any command that has not been submitted. */
  upload(buffer: GPUBuffer, byteOffset: number, data: Float32Array | Int32Array): void {
    this.counters.uploads++;
    this.counters.uploadedBytes += data.byteLength;
    // Not every implementation takes shared memory, which the cpu device's tensors live in.
    const own = data.buffer instanceof ArrayBuffer ? data : data.slice();
    this.device.queue.writeBuffer(buffer, byteOffset, own.buffer, own.byteOffset, own.byteLength);
  }
}

const ERROR_FILTERS = ["validation", "out-of-memory", "internal"] as const;

/** Makes some calls, and gives the error that the device will later report for them, if any. */
export function watch<Result>(
  device: GPUDevice,
  calls: () => Result,
): [Result, Promise<{ message: string } | undefined>] {
  for (const filter of ERROR_FILTERS) device.pushErrorScope(filter);
  let result: Result;
  let reports: Promise<{ message: string } | null>[];
  try {
    result = calls();
  } finally {
    reports = ERROR_FILTERS.map(() => device.popErrorScope().catch((error: Error) => error));
  }
  return [result, Promise.all(reports).then((errors) => errors.find((error) => error !== null) ?? undefined)];
}
