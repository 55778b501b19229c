import type { Schedule } from "../compile/options.ts";
import type { Value } from "../flow/dataflow.ts";
import type { FusedKernel } from "../flow/fused-kernel.ts";
import { findDependencies, type Task } from "./dependencies.ts";
import { minMemoryOrder } from "./min-memory.ts";

/** Orders kernels that are given in recorded order. */
export function schedule(
  kernels: readonly FusedKernel[],
  values: readonly Value[],
  kind: Schedule,
): readonly FusedKernel[] {
  if (kind === "sequential" || kernels.length < 3) return kernels;
  const tasks = findDependencies(kernels, values);
  return (kind === "breadthFirst" ? breadthFirstOrder(tasks) : minMemoryOrder(tasks)).map((task) => kernels[task]);
}

function breadthFirstOrder(tasks: readonly Task[]): number[] {
  const waiting = tasks.map(({ before }) => before.length);
  const queue = [...tasks.keys()].filter((task) => waiting[task] === 0);
  for (const task of queue) for (const next of tasks[task].after) if (--waiting[next] === 0) queue.push(next);
  return queue;
}
