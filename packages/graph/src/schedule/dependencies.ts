import type { Value } from "../flow/dataflow.ts";
import type { FusedKernel } from "../flow/fused-kernel.ts";
import { buffersOf } from "../ir/analysis.ts";
import { bytesOf } from "../ir/formats.ts";

/** A kernel's place in the graph. Tasks are known by their position in the recorded order. */
export interface Task {
  readonly before: readonly number[];
  readonly after: number[];
  /** The temporaries that it reads or writes. */
  readonly temporaries: readonly Temporary[];
}

/** A value that lives in the arena. */
export interface Temporary {
  readonly bytes: number;
  /** In recorded order; the first makes it. */
  readonly users: number[];
}

/** What must come before what: reads after writes, writes after writes, and writes of state after its reads. */
export function findDependencies(kernels: readonly FusedKernel[], values: readonly Value[]): Task[] {
  const lastWriter: number[] = [];
  const readers: number[][] = values.map(() => []);
  const temporaries = values.map(({ input, survives, format, length }): Temporary | null =>
    input < 0 && !survives ? { bytes: bytesOf(format, length), users: [] } : null,
  );
  const tasks: Task[] = [];
  kernels.forEach(({ kernel }, position) => {
    const { reads, writes } = buffersOf(kernel);
    const used = [...new Set([...reads, ...writes])];
    const before = new Set(used.flatMap((value) => lastWriter[value] ?? []));
    for (const value of writes) {
      const previous = values[value].replaces;
      if (previous) for (const reader of readers[previous.id]) before.add(reader);
      lastWriter[value] = position;
    }
    for (const value of reads) readers[value].push(position);
    for (const earlier of before) tasks[earlier].after.push(position);
    const own = used.flatMap((value) => temporaries[value] ?? []);
    for (const { users } of own) users.push(position);
    tasks.push({ before: [...before].sort((a, b) => a - b), after: [], temporaries: own });
  });
  return tasks;
}
