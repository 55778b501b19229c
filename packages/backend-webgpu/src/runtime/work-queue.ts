/** Does its work at once, or gives a promise for it. It never fails. */
type Task = () => Promise<void> | undefined;

/** Keeps calls in order while one of them waits for a pipeline or for memory. */
export class WorkQueue {
  #waiting: Task[] | undefined;

  get isIdle(): boolean {
    return this.#waiting === undefined;
  }

  add(task: Task): void {
    if (this.#waiting) this.#waiting.push(task);
    else {
      const unfinished = task();
      if (unfinished) void this.#drainAfter(unfinished);
    }
  }

  async #drainAfter(first: Promise<void>): Promise<void> {
    this.#waiting = [];
    await first;
    while (this.#waiting.length > 0) {
      for (const task of this.#waiting.splice(0)) {
        // An await for a finished task would yield, and so cut the submit short.
        const unfinished = task();
        if (unfinished) await unfinished;
      }
    }
    this.#waiting = undefined;
  }
}
