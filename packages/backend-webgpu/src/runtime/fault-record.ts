import type { RunReport } from "@kindling/graph";
import type { Commands } from "./commands.ts";
import { type Gpu, Usage } from "./gpu.ts";
import type { Readbacks } from "./readbacks.ts";
import { FAULT_BYTES } from "./receipts.ts";

const GATE_BYTES = 16;
/** A program that never reads must not keep its runs' reports for ever. */
const MOST_UNCHECKED_RUNS = 4096;

/** The first thing that went wrong, and the run that it belongs to, unless the device was lost. */
export interface Fault {
  readonly error: Error;
  readonly report?: RunReport;
}

/**
 * Keeps the first failure until a read has thrown it: a guard's, which kernels leave in `buffer`, or that of work
 * that could not start. Until then, no run may commit.
 */
export class FaultRecord {
  readonly buffer: GPUBuffer;
  /** The record's first word again, as a uniform: only on such a value may a kernel with barriers return early. */
  readonly gate: GPUBuffer;
  /** Whether a run could not start. */
  hasSkipped = false;
  /** Holds the record while it is set aside. */
  readonly #shelf: GPUBuffer;
  readonly #commands: Commands;
  readonly #readbacks: Readbacks;
  #runs: RunReport[] = [];
  #first: Promise<Fault | undefined> | undefined;
  #isGateStale = false;

  constructor(gpu: Gpu, commands: Commands, readbacks: Readbacks) {
    this.buffer = commands.receipts.buffer;
    this.gate = gpu.createBuffer(GATE_BYTES, Usage.uniform | Usage.copyTarget);
    this.#shelf = gpu.createBuffer(FAULT_BYTES, Usage.copySource | Usage.copyTarget);
    this.#commands = commands;
    this.#readbacks = readbacks;
  }

  get buffers(): GPUBuffer[] {
    return [this.buffer, this.gate, this.#shelf];
  }

  /** The number under which a run's guards report. */
  enrol(report: RunReport): number {
    if (this.#runs.length === MOST_UNCHECKED_RUNS) this.first();
    this.#isGateStale = true;
    return this.#runs.at(-1) === report ? this.#runs.length - 1 : this.#runs.push(report) - 1;
  }

  /** Call it before kernels that commit. */
  updateGate(): void {
    if (this.#isGateStale) this.#commands.encoder().copyBufferToBuffer(this.buffer, 0, this.gate, 0, 4);
    this.#isGateStale = false;
  }

  skipped(fault: Fault): void {
    this.hasSkipped = true;
    this.#first = Promise.resolve(this.first()).then((earlier) => earlier ?? fault);
  }

  /** The first fault since `clear`. It costs no readback unless a guard has run since the last call. */
  first(): Promise<Fault | undefined> | undefined {
    const [runs, earlier] = [this.#runs, this.#first];
    if (runs.length === 0) return earlier;
    this.#runs = [];
    const record = this.#readbacks.read(this.buffer, 0, FAULT_BYTES);
    this.#first = Promise.all([earlier, record]).then(
      ([before, bytes]) => {
        const [failed, run, site, value, detail] = new Int32Array(bytes);
        return before || !failed ? before : { error: runs[run].fault(site, value, detail), report: runs[run] };
      },
      (error: Error) => ({ error }),
    );
    return this.#first;
  }

  /** Starts an empty record. The function that it returns gives that one's first fault, and goes back to this one. */
  setAside(): FaultRecord["first"] {
    const held = [this.#runs, this.#first, this.hasSkipped] as const;
    this.#commands.encoder().copyBufferToBuffer(this.buffer, 0, this.#shelf, 0, FAULT_BYTES);
    this.clear();
    return () => {
      const fault = this.first();
      this.#commands.encoder().copyBufferToBuffer(this.#shelf, 0, this.buffer, 0, FAULT_BYTES);
      [this.#runs, this.#first, this.hasSkipped] = held;
      this.#isGateStale = true;
      return fault;
    };
  }

  clear(): void {
    this.#commands.encoder().clearBuffer(this.buffer, 0, FAULT_BYTES);
    this.#runs = [];
    this.#first = undefined;
    this.hasSkipped = false;
    this.#isGateStale = true;
  }
}
