import type { CpuBackendOptions } from "@kindling/backend-cpu";
import { createWebGpuBackend, type WebGpuOptions } from "@kindling/backend-webgpu";
import { type Backend, type BackendInfo, type Device, useBackend } from "@kindling/tensor";
import { checkOptions, disposeWhenReplaced, is, registerDevice } from "@kindling/tensor/internal";
import { explainNoGpu, type GpuDevice, startCpu } from "./backends.ts";

export interface InitOptions {
  /**
   * `"auto"`, the default, takes a hardware GPU if there is one and otherwise the CPU. `"webgpu"` also accepts a
   * software adapter. A `GPUDevice` of your own is used as it is.
   */
  readonly device?: "auto" | Device | GpuDevice;
  /** How many threads the CPU device runs on; by default, one for each core. */
  readonly threads?: number;
  /** With false, the CPU device keeps to WebAssembly. Naming an instruction set makes it an error if that does not work. */
  readonly native?: CpuBackendOptions["native"];
}

export interface InitResult {
  readonly device: Device;
  readonly info: BackendInfo;
  /** Why this device was chosen. */
  readonly reason: string;
}

const MAX_THREADS = 256;

/** The backends that are running or starting, by what was asked for. */
const started = new Map<string | GpuDevice, Promise<Backend>>();
let cpuOptions: CpuBackendOptions = { native: true };
const cpuKey = ({ threads, native }: CpuBackendOptions): string => `cpu ${threads} ${native}`;
let ownGpu: GpuDevice | undefined;

registerDevice("cpu", cpu);
registerDevice("webgpu", anyGpu);

/**
 * Starts a device, and makes new tensors on it. Calling it again reuses a device that is running. Only another
 * `threads`, `native` or `GPUDevice` starts afresh; `to(device)` then brings earlier tensors over.
 */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  const {
    device,
    threads,
    native = cpuOptions.native,
  } = checkOptions("init", options, {
    device: is.either(is.oneOf("auto", "cpu", "webgpu"), is.having("a GPUDevice", "createBuffer")).default("auto"),
    threads: is.optional(is.whole(1, MAX_THREADS)),
    native: is.optional(is.oneOf(true, false, "avx2", "avx512")),
  });
  const sameThreads = threads === undefined || threads === (await started.get(cpuKey(cpuOptions)))?.info.threads;
  const before = cpuOptions;
  cpuOptions = { threads: sameThreads ? before.threads : threads, native };
  const [backend, reason] = await choose(device).catch((error) => {
    cpuOptions = before;
    throw error;
  });
  useBackend(backend);
  return { device: backend.device as Device, info: backend.info, reason };
}

async function choose(device: NonNullable<InitOptions["device"]>): Promise<[backend: Backend, reason: string]> {
  if (device === "cpu") return [await cpu(), "it was asked for"];
  if (device === "webgpu") return [await anyGpu(), "it was asked for"];
  if (device !== "auto") {
    const backend = await gpu(device, { device });
    ownGpu = device;
    return [backend, "a GPUDevice was given"];
  }
  try {
    return [await hardwareGpu(), "a hardware GPU was found"];
  } catch (error) {
    return [await cpu(), `there is no usable GPU: ${explainNoGpu(error as Error)}`];
  }
}

function cpu(): Promise<Backend> {
  return once(cpuKey(cpuOptions), () => startCpu(cpuOptions));
}

function hardwareGpu(): Promise<Backend> {
  return gpu("hardware", {});
}

function anyGpu(): Promise<Backend> {
  const running = started.get(ownGpu ?? "software");
  return running ?? hardwareGpu().catch(() => gpu("software", { allowSoftware: true }));
}

/** A device that was lost is replaced the next time. */
function gpu(key: string | GpuDevice, options: WebGpuOptions): Promise<Backend> {
  return once(key, async () => {
    const backend = await createWebGpuBackend(options);
    backend.gpuDevice.lost.then(() => started.delete(key));
    return backend;
  });
}

/** A start that failed is tried again the next time. */
function once(key: string | GpuDevice, start: () => Promise<Backend>): Promise<Backend> {
  let backend = started.get(key);
  if (!backend) {
    backend = start();
    started.set(key, backend);
    const forget = (): void => void started.delete(key);
    backend.then((running) => disposeWhenReplaced(running, forget), forget);
  }
  return backend;
}
