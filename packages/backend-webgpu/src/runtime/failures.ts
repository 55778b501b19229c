import { OutOfMemoryError, type RunReport } from "@kindling/graph";

const MEMORY_ADVICE = "Free tensors with scope() or dispose(), or use a smaller batch.";

/** Watches for what the device cannot recover from. */
export class Failures {
  /** Once set, no memory can be trusted, and every read throws it. */
  fatal: Error | undefined;
  /** The latest run, which is the one named if the device is lost. */
  lastRun: RunReport | undefined;
  #submitsChecked: Promise<unknown> = Promise.resolve();

  constructor(device: GPUDevice) {
    device.lost.then(({ reason, message }) => this.deviceLost(reason === "destroyed" ? "it was destroyed" : message));
  }

  deviceLost(why: string): Error {
    const when = this.lastRun ? ` during or after ${this.lastRun.describe()}` : "";
    this.fatal ??= new Error(
      `webgpu: the device was lost${when} (${why}), and its tensors with it. ` +
        "Start a new backend, and resume from a checkpoint.",
    );
    return this.fatal;
  }

  /** One invalid command voids its whole submit, and later ones have already used the results. */
  watchSubmit(failure: Promise<{ message: string } | undefined>, runs: readonly RunReport[]): void {
    const checked = failure.then((cause) => {
      if (!cause) return;
      const names = [...new Set(runs.map((run) => run.describe()))];
      const work = names.slice(0, 8).join("; ") + (names.length > 8 ? "; ..." : "") || "a transfer";
      const message = `webgpu: the device refused the commands for ${work}, so its tensors are lost: ${cause.message}`;
      this.fatal ??= new Error(message, { cause });
    });
    const earlier = this.#submitsChecked;
    this.#submitsChecked = checked.then(() => earlier);
  }

  /** Resolves when the device has judged every submit so far. */
  submitsChecked(): Promise<unknown> {
    return this.#submitsChecked;
  }
}

/** The error for work that could not start. */
export function failureOf(work: string, cause: Error): Error {
  return cause instanceof OutOfMemoryError
    ? new OutOfMemoryError(`webgpu: out of memory in ${work}: ${cause.message}. ${MEMORY_ADVICE}`, { cause })
    : new Error(`webgpu: ${work} failed: ${cause.message}`, { cause });
}
