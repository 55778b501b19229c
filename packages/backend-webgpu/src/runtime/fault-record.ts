import type { RunReport } from "@kindling/graph";
import type { Commands } from "./commands.ts";
import { type Gpu, Usage } from "./gpu.ts";
import type { Readbacks } from "./readbacks.ts";

const RECORD_BYTES = 32;
/** A program that never reads must not keep its runs' reports for ever. */
const MOST_UNCHECKED_RUNS = 4096;

/** Where kernels leave the first failed guard, which comes back with the next read. */
export class FaultRecord {
  readonly buffer: GPUBuffer;
  readonly #commands: Commands;
  readonly #readbacks: Readbacks;
  #runs: RunReport[] = [];
  #earlier: Promise<Error | undefined> | undefined;

  constructor(gpu: Gpu, commands: Commands, readbacks: Readbacks) {
    this.buffer = gpu.createBuffer(RECORD_BYTES, Usage.storage | Usage.copySource | Usage.copyTarget);
    this.#commands = commands;
    this.#readbacks = readbacks;
  }

  /** The number under which a run's guards report. */
  enrol(report: RunReport): number {
    if (this.#runs.length === MOST_UNCHECKED_RUNS) this.#earlier = this.take();
    return this.#runs.at(-1) === report ? this.#runs.length - 1 : this.#runs.push(report) - 1;
  }

  /** The first fault since the last call. It costs nothing if no guard has run. */
  take(): Promise<Error | undefined> | undefined {
    const [runs, earlier] = [this.#runs, this.#earlier];
    this.#runs = [];
    this.#earlier = undefined;
    if (runs.length === 0) return earlier;
    const record = this.#readbacks.read(this.buffer, 0, RECORD_BYTES);
    this.#commands.encoder().clearBuffer(this.buffer);
    const latest = record.then(
      (bytes) => {
        const [failed, run, site, value, detail] = new Int32Array(bytes);
        return failed ? runs[run].fault(site, value, detail) : undefined;
      },
      (error: Error) => error,
    );
    return earlier?.then((error) => error ?? latest) ?? latest;
  }
}
