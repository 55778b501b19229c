import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { type Backend, manualSeed, type Precision, useBackend } from "kindling";
import type { Library, Setup } from "../library.ts";
import { buildersFor } from "./builders.ts";
import { meter } from "./meter.ts";

export function libraryOn(
  backend: Backend,
  precision: Precision = "float32",
  replay = false,
): Required<Omit<Library, "gpu">> {
  const costOf = meter(backend);
  useBackend(backend);
  manualSeed(1);
  const { description, threads } = backend.info;
  return {
    builders: buildersFor(precision, replay),
    costOf,
    description: threads ? `${description}, ${threads} threads` : description,
  };
}

export async function start({ device, threads, native, mixed, replay, dawnToggles }: Setup): Promise<Library> {
  if (device === "cpu") {
    return libraryOn(await createCpuBackend({ threads, native }), mixed ? "mixed-bfloat16" : "float32", replay);
  }
  return libraryOn(
    await createWebGpuBackend({ allowSoftware: true, dawnToggles }),
    mixed ? "mixed-float16" : "float32",
    replay,
  );
}
