import { availableParallelism } from "node:os";
import type { Device } from "../library.ts";

async function openGpu(): Promise<GPU> {
  const { create, globals } = await import("webgpu");
  Object.assign(globalThis, globals);
  return create([]);
}

/** The peers find their cores and their GPU as in a browser. */
export async function installNavigator(device: Device): Promise<void> {
  const gpu = device === "webgpu" ? await openGpu() : undefined;
  const value = { userAgent: "Node.js", hardwareConcurrency: availableParallelism(), gpu };
  Object.defineProperty(globalThis, "navigator", { value, configurable: true });
}
