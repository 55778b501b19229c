import type { Value } from "../flow/dataflow.ts";
import type { FusedKernel } from "../flow/fused-kernel.ts";
import { buffersOf } from "../ir/analysis.ts";
import { findDependencies } from "./dependencies.ts";

/**
 * Moves updates of state behind the last kernel that can fail, so that they can be done in place. Nothing else moves
 * but what depends on them. An update that a check depends on stays, and gets memory of its own.
 */
export function checksFirst(kernels: readonly FusedKernel[], values: readonly Value[]): readonly FusedKernel[] {
  const checking = kernels.slice(0, countChecking(kernels));
  const updates = checking.map(({ kernel }) => buffersOf(kernel).writes.some((id) => values[id].replaces?.heir));
  if (!updates.includes(true)) return kernels;

  const tasks = findDependencies(checking, values);
  const stays = checking.map(canFail);
  for (let i = tasks.length - 1; i >= 0; i--)
    if (stays[i]) for (const earlier of tasks[i].before) stays[earlier] = true;
  const waits: boolean[] = [];
  for (const [i, { before }] of tasks.entries()) {
    waits[i] = !stays[i] && (updates[i] || before.some((earlier) => waits[earlier]));
  }
  return [
    ...checking.filter((_, i) => !waits[i]),
    ...checking.filter((_, i) => waits[i]),
    ...kernels.slice(checking.length),
  ];
}

/** How many kernels must have run before none can fail. */
export function countChecking(kernels: readonly Pick<FusedKernel, "kernel">[]): number {
  return kernels.findLastIndex(canFail) + 1;
}

function canFail({ kernel }: Pick<FusedKernel, "kernel">): boolean {
  return kernel.kind === "custom" || (kernel.kind === "loop" && kernel.guards.length > 0);
}
