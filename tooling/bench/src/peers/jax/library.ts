import type { Library, Setup } from "../../library.ts";
import { installNavigator } from "../navigator.ts";
import { WebWorker } from "./web-worker.ts";

/** Its einsum calls `Iterator.prototype.map`, which arrived in Node 22. */
function installIteratorMap(): void {
  Object.getPrototypeOf("".matchAll(/./g)).map ??= function <T, U>(this: Iterable<T>, f: (item: T) => U): U[] {
    return [...this].map(f);
  };
}

export async function start({ device }: Setup): Promise<Library> {
  await installNavigator(device);
  installIteratorMap();
  if (device === "cpu" && navigator.hardwareConcurrency > 1) Object.assign(globalThis, { Worker: WebWorker });

  // Imported late: it looks for Worker and navigator as it loads.
  const { defaultDevice, getWebGPUDevice, init } = await import("@jax-js/jax");
  const backend = device === "cpu" ? "wasm" : "webgpu";
  await init(backend);
  defaultDevice(backend);
  const { builders } = await import("./builders.ts");
  return { builders, gpu: device === "webgpu" ? getWebGPUDevice() : undefined };
}
