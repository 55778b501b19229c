import type { RunReport } from "@kindling/graph";
import { Header } from "../wgsl/link.ts";
import { Commands } from "./commands.ts";
import { Failures, failureOf } from "./failures.ts";
import { FaultRecord } from "./fault-record.ts";
import type { Gpu } from "./gpu.ts";
import type { SlabRange } from "./heap.ts";
import type { Pipelines } from "./pipelines.ts";
import { Readbacks } from "./readbacks.ts";
import type { Dispatch, Schedule } from "./schedule.ts";
import { Slabs } from "./slabs.ts";
import { Timer } from "./timer.ts";
import { WorkQueue } from "./work-queue.ts";

interface Run {
  readonly schedule: Schedule;
  readonly dispatches: readonly Dispatch[];
  readonly allocations: readonly SlabRange[];
  readonly numbers: Int32Array;
  readonly report: RunReport;
}

/**
 * Runs, writes and reads, in order. Work that cannot start is skipped: the next read throws its error, and so does
 * every read of what it should have written, or of anything computed from that.
 */
export class Stream {
  readonly #gpu: Gpu;
  readonly #queue = new WorkQueue();
  readonly #failures: Failures;
  readonly #commands: Commands;
  readonly #readbacks: Readbacks;
  readonly #faults: FaultRecord;
  readonly #slabs: Slabs;
  #timer: Timer | undefined;

  constructor(gpu: Gpu, pipelines: Pipelines, maxBytes: number) {
    this.#gpu = gpu;
    this.#failures = new Failures(gpu.device);
    this.#commands = new Commands(gpu, this.#failures);
    this.#readbacks = new Readbacks(gpu, this.#commands, this.#failures);
    this.#faults = new FaultRecord(gpu, this.#commands, this.#readbacks);
    this.#slabs = new Slabs(gpu, this.#commands, pipelines, this.#faults.buffer, maxBytes);
  }

  get reservedBytes(): number {
    return this.#slabs.reservedBytes;
  }

  run(schedule: Schedule, allocations: readonly SlabRange[], numbers: Int32Array, report: RunReport): void {
    this.#failures.lastRun = report;
    const run = { schedule, dispatches: schedule.dispatchesFor(allocations), allocations, numbers, report };
    if (this.#queue.isIdle && this.#canStart(run)) {
      this.#encode(run);
      return;
    }
    const kept = { ...run, allocations: [...allocations], numbers: numbers.slice() };
    this.#enqueue(
      () => this.#canStart(kept),
      async () => {
        await this.#slabs.growToHold(kept.allocations);
        await Promise.all(kept.dispatches.map(({ pipeline }) => pipeline.settled));
      },
      () => this.#encode(kept),
      (error) => this.#skip(kept, failureOf(report.describe(), error)),
    );
  }

  write(range: SlabRange, data: Float32Array | Int32Array): void {
    const kept = this.#queue.isIdle && this.#slabs.holds(range) ? data : data.slice();
    this.#enqueue(
      () => this.#slabs.holds(range),
      () => this.#slabs.growToHold([range]),
      () => {
        this.#commands.write(this.#slabs.bufferOf(range), range.start, kept);
        if (kept.byteLength >= range.bytes) range.failure = undefined;
      },
      (error) => {
        range.failure = failureOf(`an upload of ${kept.byteLength} bytes`, error);
        this.#failures.report(range.failure);
      },
    );
  }

  read(range: SlabRange, byteOffset: number, bytes: number): Promise<ArrayBuffer> {
    return new Promise((resolve, reject) => {
      this.#enqueue(
        () => range.failure !== undefined || (this.#slabs.holds(range) && this.#readbacks.hasRoom(bytes)),
        () => this.#slabs.growToHold([range]).then(() => this.#readbacks.makeRoom(bytes)),
        () => resolve(this.#readOrThrow(range.failure ?? this.#slabs.bufferOf(range), range.start + byteOffset, bytes)),
        (error) => reject(this.#failures.fatal ?? failureOf(`a read of ${bytes} bytes`, error)),
      );
    });
  }

  /** A real read, because a lost device reports its work as done. */
  async synchronize(): Promise<void> {
    await new Promise((resolve) => {
      this.#queue.add(
        () => void resolve(this.#readOrThrow(this.#faults.buffer, 0, 4).then(() => this.#timer?.reported)),
      );
    });
  }

  dispose(): void {
    this.#failures.fatal ??= new Error("webgpu: the backend has been disposed");
    this.#commands.submit();
    this.#queue.add(() => {
      for (const owner of [this.#slabs, this.#readbacks, this.#timer]) owner?.dispose();
      for (const buffer of [this.#faults.buffer, this.#commands.paramBuffer]) buffer.destroy();
      return undefined;
    });
  }

  /** In its turn, does `work`: at once if it is ready, and else after `prepare`. */
  #enqueue(isReady: () => boolean, prepare: () => Promise<void>, work: () => void, fail: (error: Error) => void): void {
    const attempt = (): undefined => {
      try {
        if (this.#failures.fatal) throw this.#failures.fatal;
        work();
      } catch (error) {
        fail(error as Error);
      }
    };
    this.#queue.add(() => (this.#failures.fatal || isReady() ? attempt() : prepare().then(attempt, fail)));
  }

  #canStart({ allocations, dispatches }: Run): boolean {
    return (
      !this.#failures.fatal &&
      allocations.every((range) => this.#slabs.holds(range)) &&
      dispatches.every(({ pipeline }) => pipeline.compiled ?? pipeline.error)
    );
  }

  #encode(run: Run): void {
    const { schedule, dispatches, allocations, numbers, report } = run;
    const broken = dispatches.find(({ pipeline }) => pipeline.error);
    const failure = broken?.pipeline.error
      ? failureOf(`compiling ${report.describe(broken.kernel)}`, broken.pipeline.error)
      : allocations.find((range) => range.failure)?.failure;
    if (failure) {
      this.#skip(run, failure);
      return;
    }

    const commands = this.#commands;
    const { params } = commands;
    commands.beginRun(report, dispatches.length);
    const runNumber = schedule.hasGuards ? this.#faults.enrol(report) : 0;
    const timer = report.time && this.#startTimer();
    for (const dispatch of dispatches) {
      const first = commands.reserve(dispatch.params.length);
      params.set(dispatch.params, first);
      for (const { param, allocation } of dispatch.addresses)
        params[first + param] += allocations[allocation].start / 4;
      for (const { param, number } of dispatch.numbers) params[first + param] += numbers[number];
      if (dispatch.hasGuards) params[first + Header.run] = runNumber;
      timer?.start(dispatch.kernel, report);
      const pipeline = dispatch.pipeline.compiled as GPUComputePipeline;
      commands.dispatch(pipeline, this.#slabs.bindGroup(dispatch.slabs), first, dispatch.width, dispatch.height);
    }
    timer?.finish(report);
  }

  #skip({ schedule, allocations }: Run, failure: Error): void {
    this.#failures.report(failure);
    for (const written of schedule.writtenAllocations()) allocations[written].failure ??= failure;
  }

  #startTimer(): Timer | undefined {
    if (this.#gpu.device.features.has("timestamp-query")) {
      this.#timer ??= new Timer(this.#gpu, this.#commands, this.#readbacks);
    }
    return this.#timer;
  }

  async #readOrThrow(source: GPUBuffer | Error, byteOffset: number, bytes: number): Promise<ArrayBuffer> {
    if (this.#failures.fatal) throw this.#failures.fatal;
    const unreported = this.#failures.takeUnreported();
    if (unreported) throw unreported;
    if (source instanceof Error) throw source;
    const data = bytes > 0 ? this.#readbacks.read(source, byteOffset, bytes) : new ArrayBuffer(0);
    const [result, fault] = await Promise.all([data, this.#faults.take()]);
    if (fault) throw fault;
    return result;
  }
}
