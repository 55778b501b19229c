import { createCpuBackend } from "@kindling/backend-cpu";
import { manualSeed, type Tensor, useBackend } from "@kindling/tensor";
import { beforeEach } from "vitest";

useBackend(await createCpuBackend({ threads: 1 }));
beforeEach(() => manualSeed(1));

export const values = (t: Tensor | null) => [...(t as Tensor).dataSync()];

export function statistics(t: Tensor | null) {
  const all = values(t);
  const mean = all.reduce((sum, x) => sum + x) / all.length;
  const std = Math.sqrt(all.reduce((sum, x) => sum + (x - mean) ** 2, 0) / all.length);
  return { mean, std, min: Math.min(...all), max: Math.max(...all) };
}

export const distance = (a: Tensor, b: Tensor) => a.sub(b).abs().amax().itemSync();
