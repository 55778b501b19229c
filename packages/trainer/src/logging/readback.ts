import { type Device, scope, stack, synchronize, type Tensor, type TensorData } from "@kindling/tensor";

interface Wanted {
  /** The handle that was given, if it is the result of recorded ops, and so cannot be assigned another value. */
  readonly result: Tensor | null;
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
  /** What this batch has asked for. It joins the queue after all the batch's reads, so never runs if one fails. */
  #held: Task[] = [];
  #queue: Task[] = [];
  #batchesInFlight = 0;
  #batchHasRead = false;
  /** A read's failure is thrown again until `recover`, as whoever met it first may have caught it. */
  #failed: Promise<unknown> | undefined;

  /** Calls `use` with the value that it has now. It takes its own reference to a tensor. */
  read(value: Tensor | number, use: (value: number) => void): void {
    if (typeof value === "number") {
      this.afterwards(() => use(value));
      return;
    }
    const result = value.isLeaf ? null : value;
    // The loss is usually logged too.
    const known = result && this.#wanted.find((each) => each.result === result);
    const wanted = known ?? { result, tensor: value.detach().keep(), value: Number.NaN };
    if (!known) this.#wanted.push(wanted);
    this.afterwards(() => use(wanted.value));
  }

  afterwards(run: () => unknown): void {
    this.#held.push({ run });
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
  }

  /** Sends what came before, so that it does not share the batch's fate. */
  startBatch(): void {
    this.#release();
    this.#batchHasRead = false;
  }

  /** Waits until a GPU has at most this batch unfinished, and the CPU none. */
  async endBatch(device: Device): Promise<void> {
    if (!this.#batchHasRead) this.#enqueue({ ready: synchronize(device) });
    this.#release();
    this.#enqueue({ endsBatch: true });
    this.#batchesInFlight++;
    while (this.#batchesInFlight > (device === "cpu" ? 0 : 1)) await this.#runNext();
  }

  /** Forgets what the batch under way has asked for. */
  dropBatch(): void {
    for (const { tensor } of this.#wanted.splice(0)) tensor.dispose();
    this.#held = [];
  }

  async flush(): Promise<void> {
    await this.#failed;
    this.#release();
    while (this.#queue.length > 0) await this.#runNext();
  }

  /** Finishes what came before a failure, and forgets the rest. */
  async recover(): Promise<void> {
    await this.flush().catch(() => {});
    this.dropBatch();
    [this.#queue, this.#batchesInFlight, this.#failed] = [[], 0, undefined];
  }

  #release(): void {
    if (this.#wanted.length > 0) this.send();
    this.#queue.push(...this.#held.splice(0));
  }

  #enqueue(task: Task): void {
    // A failure is reported when its turn comes, or never if an earlier one has ended the run.
    task.ready?.catch(() => {});
    this.#queue.push(task);
  }

  async #runNext(): Promise<void> {
    if (this.#failed) await this.#failed;
    const { ready, endsBatch, run } = this.#queue.shift() as Task;
    if (endsBatch) this.#batchesInFlight--;
    try {
      await (ready ?? run?.());
    } catch (error) {
      this.#failed = ready;
      throw error;
    }
  }
}

async function readTogether(group: Wanted[]): Promise<void> {
  let reading: Promise<TensorData> | undefined;
  scope(() => {
    // Stacking also makes a read wait for the step, as that of a result does anyway.
    const isOneResult = group.length === 1 && group[0].result;
    reading = (isOneResult ? group[0].tensor : stack(group.map(({ tensor }) => tensor.reshape([])))).data();
  });
  for (const { tensor } of group) tensor.dispose();
  for (const [index, value] of ((await reading) as TensorData).entries()) group[index].value = value;
}
