import { createCpuBackend } from "@kindling/backend-cpu";
import { type Tensor, tensor, useBackend } from "@kindling/tensor";
import { vi } from "vitest";

const backend = await createCpuBackend({ threads: 1 });
useBackend(backend);

export const plansMade = vi.spyOn(backend, "prepare");
export const reads = [vi.spyOn(backend, "read"), vi.spyOn(backend as Required<typeof backend>, "readSync")];

export const variable = (values: number[]) => tensor(values, { requiresGrad: true });
export const values = (t: Tensor | null) => [...(t as Tensor).dataSync()];

/** Has another gradient at every element. */
export const lossOf = (parameters: Tensor[]) => parameters.map((p) => p.sin().mul(p).sum()).reduce((a, b) => a.add(b));
