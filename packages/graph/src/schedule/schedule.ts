import type { Value } from "../compile/dataflow.ts";
import type { Schedule } from "../compile/options.ts";
import type { Step } from "../compile/step.ts";
import { findDependencies, type Task } from "./dependencies.ts";
import { minMemoryOrder } from "./min-memory.ts";

/** Orders steps that are given in recorded order. */
export function schedule(steps: readonly Step[], values: readonly Value[], kind: Schedule): readonly Step[] {
  if (kind === "sequential" || steps.length < 3) return steps;
  const tasks = findDependencies(steps, values);
  return (kind === "breadthFirst" ? breadthFirstOrder(tasks) : minMemoryOrder(tasks)).map((task) => steps[task]);
}

function breadthFirstOrder(tasks: readonly Task[]): number[] {
  const waiting = tasks.map(({ before }) => before.length);
  const queue = [...tasks.keys()].filter((task) => waiting[task] === 0);
  for (const task of queue) for (const next of tasks[task].after) if (--waiting[next] === 0) queue.push(next);
  return queue;
}
