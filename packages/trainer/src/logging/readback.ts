import { type Device, scope, stack, synchronize, type Tensor, type TensorData } from "@kindling/tensor";

interface Wanted {
  readonly tensor: Tensor;
  value: number;
}

/** Something to do once the device has got that far. */
interface Task {
  readonly ready?: Promise<unknown>;
  readonly endsBatch?: boolean;
  run?(): unknown;
}

/**
 * Brings scalars to the host without stalling the device: a step's scalars travel as one tensor, and what depends
 * on them runs later, in the order in which it was asked for.
 */
export class Readback {
  #wanted: Wanted[] = [];
  /** What was asked for since the last `send`. */
  #unsent: Task[] = [];
  readonly #queue: Task[] = [];
  #batchesInFlight = 0;
  #batchHasRead = false;

  /** Calls `use` with the value that it has now. It takes its own reference to a tensor. */
  read(value: Tensor | number, use: (value: number) => void): void {
    if (typeof value === "number") {
      this.afterwards(() => use(value));
      return;
    }
    const wanted = { tensor: value.detach().keep(), value: Number.NaN };
    this.#wanted.push(wanted);
    this.afterwards(() => use(wanted.value));
  }

  afterwards(run: () => unknown): void {
    this.#unsent.push({ run });
  }

  /** Starts the reads. Inside a compiled step, they become one more of its outputs. */
  send(): void {
    const groups = new Map<string, Wanted[]>();
    for (const wanted of this.#wanted) {
      const key = `${wanted.tensor.device} ${wanted.tensor.dtype}`;
      groups.set(key, [...(groups.get(key) ?? []), wanted]);
    }
    this.#wanted = [];
    for (const group of groups.values()) this.#enqueue({ ready: readTogether(group) });
    this.#batchHasRead ||= groups.size > 0;
    this.#queue.push(...this.#unsent);
    this.#unsent = [];
  }

  /** Waits until a GPU has at most this batch unfinished, and the CPU none. */
  async endBatch(device: Device): Promise<void> {
    const inFlight = device === "cpu" ? 0 : 1;
    this.send();
    this.#enqueue({ endsBatch: true, ready: this.#batchHasRead ? undefined : synchronize(device) });
    this.#batchHasRead = false;
    this.#batchesInFlight++;
    while (this.#batchesInFlight > inFlight) await this.#runNext();
  }

  async flush(): Promise<void> {
    this.send();
    while (this.#queue.length > 0) await this.#runNext();
  }

  #enqueue(task: Task): void {
    // A failure is reported when its turn comes, or never if an earlier one has ended the run.
    task.ready?.catch(() => {});
    this.#queue.push(task);
  }

  async #runNext(): Promise<void> {
    const task = this.#queue.shift() as Task;
    if (task.endsBatch) this.#batchesInFlight--;
    await task.ready;
    await task.run?.();
  }
}

async function readTogether(group: Wanted[]): Promise<void> {
  let reading: Promise<TensorData> | undefined;
  scope(() => {
    reading = stack(group.map(({ tensor }) => tensor.reshape([]))).data();
  });
  for (const { tensor } of group) tensor.dispose();
  for (const [index, value] of ((await reading) as TensorData).entries()) group[index].value = value;
}
