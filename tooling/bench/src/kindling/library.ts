import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { type Backend, manualSeed, useBackend } from "kindling";
import type { Library, Setup } from "../library.ts";
import { builders } from "./builders.ts";
import { meter } from "./meter.ts";

export function libraryOn(backend: Backend): Required<Omit<Library, "gpu">> {
  const costOf = meter(backend);
  useBackend(backend);
  manualSeed(1);
  const { description, threads } = backend.info;
  return { builders, costOf, description: threads ? `${description}, ${threads} threads` : description };
}

export async function start({ device, threads, dawnToggles }: Setup): Promise<Library> {
  if (device === "cpu") return libraryOn(await createCpuBackend({ threads }));
  return libraryOn(await createWebGpuBackend({ allowSoftware: true, dawnToggles }));
}
