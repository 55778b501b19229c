import type { RunReport } from "@kindling/graph";
import type { Commands } from "./commands.ts";
import { type Gpu, Usage } from "./gpu.ts";
import type { Readbacks } from "./readbacks.ts";

const CAPACITY = 1024;

/** Times kernels on the device, each in a pass of its own. */
export class Timer {
  readonly #commands: Commands;
  readonly #readbacks: Readbacks;
  readonly #querySet: GPUQuerySet;
  readonly #stamps: GPUBuffer;
  #kernels: number[] = [];
  /** Resolves when every time so far has been reported. */
  reported: Promise<unknown> = Promise.resolve();

  constructor(gpu: Gpu, commands: Commands, readbacks: Readbacks) {
    this.#commands = commands;
    this.#readbacks = readbacks;
    this.#querySet = gpu.device.createQuerySet({ type: "timestamp", count: 2 * CAPACITY });
    this.#stamps = gpu.createBuffer(16 * CAPACITY, Usage.queryResolve | Usage.copySource);
  }

  /** Opens a kernel's pass, before its first dispatch. */
  start(kernel: number, report: RunReport): void {
    if (kernel === this.#kernels.at(-1)) return;
    if (this.#kernels.length === CAPACITY) this.finish(report);
    const first = 2 * (this.#kernels.push(kernel) - 1);
    this.#commands.beginPass({
      timestampWrites: { querySet: this.#querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 },
    });
  }

  finish(report: RunReport): void {
    const kernels = this.#kernels.splice(0);
    if (kernels.length === 0) return;
    this.#commands.encoder().resolveQuerySet(this.#querySet, 0, 2 * kernels.length, this.#stamps, 0);
    const times = this.#readbacks.read(this.#stamps, 0, 16 * kernels.length).then((bytes) => {
      const nanoseconds = new BigInt64Array(bytes);
      for (const [i, kernel] of kernels.entries()) {
        report.time?.(kernel, Math.max(0, Number(nanoseconds[2 * i + 1] - nanoseconds[2 * i]) / 1e6));
      }
    });
    // A failed read is thrown by the caller's own next one.
    this.reported = Promise.allSettled([this.reported, times]).then(() => undefined);
  }

  dispose(): void {
    this.#querySet.destroy();
    this.#stamps.destroy();
  }
}
