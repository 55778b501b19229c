import type { Task, Temporary } from "./dependencies.ts";

/** The best order is NP-hard to find, so this tries a few that take linear time, and keeps the lowest peak. */
export function minMemoryOrder(tasks: readonly Task[]): number[] {
  const orders = [[...tasks.keys()], greedyOrder(tasks, false), greedyOrder(tasks, true)];
  const peaks = orders.map((order) => peakOf(order, tasks));
  return orders[peaks.indexOf(Math.min(...peaks))];
}

/**
 * The recorded order, except that a task runs as soon as it would free more than it takes. If `lazy`, a task that
 * only takes memory also waits until its result is needed.
 */
function greedyOrder(tasks: readonly Task[], lazy: boolean): number[] {
  const order: number[] = [];
  const done = tasks.map(() => false);
  const waiting = tasks.map(({ before }) => before.length);
  const memory = new LiveMemory();

  const run = (first: number): void => {
    const candidates = [first];
    for (let task = candidates.pop(); task !== undefined; task = candidates.pop()) {
      if (done[task] || waiting[task] > 0 || (task !== first && memory.growth(tasks[task]) >= 0)) continue;
      done[task] = true;
      order.push(task);
      memory.run(tasks[task]);
      for (const next of tasks[task].after) if (--waiting[next] === 0) candidates.push(next);
      for (const temporary of tasks[task].temporaries) {
        if (memory.usesLeft(temporary) === 1) candidates.push(temporary.users.find((user) => !done[user]) as number);
      }
    }
  };

  const demand = (goal: number): void => {
    const stack = [goal];
    while (stack.length > 0) {
      const task = stack[stack.length - 1];
      if (done[task] || waiting[task] === 0) run(stack.pop() as number);
      else for (const earlier of tasks[task].before.toReversed()) if (!done[earlier]) stack.push(earlier);
    }
  };

  tasks.forEach(({ temporaries, after }, task) => {
    const takes = temporaries.some(({ users }) => users[0] === task);
    const frees = temporaries.some(({ users }) => users.at(-1) === task);
    if (!(lazy && takes && !frees && after.length > 0)) demand(task);
  });
  return order;
}

function peakOf(order: readonly number[], tasks: readonly Task[]): number {
  const memory = new LiveMemory();
  for (const task of order) memory.run(tasks[task]);
  return memory.peak;
}

/** Follows the bytes in use as tasks run. */
class LiveMemory {
  peak = 0;
  #bytes = 0;
  readonly #uses = new Map<Temporary, number>();

  usesLeft(temporary: Temporary): number {
    return temporary.users.length - (this.#uses.get(temporary) ?? 0);
  }

  /** How much more is in use after the task than before it. */
  growth({ temporaries }: Task): number {
    let bytes = 0;
    for (const temporary of temporaries) {
      if (!this.#uses.has(temporary)) bytes += temporary.bytes;
      if (this.usesLeft(temporary) === 1) bytes -= temporary.bytes;
    }
    return bytes;
  }

  run(task: Task): void {
    const taken = task.temporaries.reduce((sum, each) => sum + (this.#uses.has(each) ? 0 : each.bytes), 0);
    this.peak = Math.max(this.peak, this.#bytes + taken);
    this.#bytes += this.growth(task);
    for (const temporary of task.temporaries) this.#uses.set(temporary, (this.#uses.get(temporary) ?? 0) + 1);
  }
}
