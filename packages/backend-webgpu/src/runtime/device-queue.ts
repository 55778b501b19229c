import type { RunReport } from "@kindling/graph";
import { Header } from "../wgsl/link.ts";
import { Commands } from "./commands.ts";
import type { DispatchList, PlannedDispatch } from "./dispatch-list.ts";
import { Failures, failureOf } from "./failures.ts";
import { FaultRecord } from "./fault-record.ts";
import type { Gpu } from "./gpu.ts";
import type { SlabRange } from "./heap.ts";
import type { Pipelines } from "./pipelines.ts";
import { Readbacks } from "./readbacks.ts";
import { Slabs } from "./slabs.ts";
import { Timer } from "./timer.ts";
import { WorkQueue } from "./work-queue.ts";

interface QueuedRun {
  readonly list: DispatchList;
  readonly dispatches: readonly PlannedDispatch[];
  readonly allocations: readonly SlabRange[];
  readonly numbers: Int32Array;
  readonly report: RunReport;
}

/**
 * Runs, writes and reads, in order. A run that cannot start is skipped, and the next read throws its error. So does
 * every read of what it, or a failed upload, should have written, or of anything computed from that. A write or a read
 * stays within one slab.
 */
export class DeviceQueue {
  readonly #gpu: Gpu;
  readonly #queue = new WorkQueue();
  readonly #failures: Failures;
  readonly #commands: Commands;
  readonly #readbacks: Readbacks;
  readonly #faults: FaultRecord;
  readonly #slabs: Slabs;
  #timer: Timer | undefined;
  /** How many faults have been thrown. */
  #thrown = 0;

  constructor(gpu: Gpu, pipelines: Pipelines, slabBytes: number, mostWork: number) {
    this.#gpu = gpu;
    this.#failures = new Failures(gpu.device);
    this.#commands = new Commands(gpu, this.#failures, mostWork);
    this.#readbacks = new Readbacks(gpu, this.#commands, this.#failures);
    this.#faults = new FaultRecord(gpu, this.#commands, this.#readbacks);
    this.#slabs = new Slabs(gpu, this.#commands, this.#readbacks, pipelines, this.#faults, slabBytes);
  }

  get reservedBytes(): number {
    return this.#slabs.reservedBytes;
  }

  run(list: DispatchList, allocations: readonly SlabRange[], numbers: Int32Array, report: RunReport): void {
    this.#failures.lastRun = report;
    const run = { list, dispatches: list.dispatchesFor(allocations), allocations, numbers, report };
    if (this.#queue.isIdle && this.#canStart(run)) {
      this.#encode(run);
      return;
    }
    const kept = { ...run, allocations: [...allocations], numbers: numbers.slice() };
    this.#enqueue(
      () => this.#canStart(kept),
      async () => {
        await this.#slabs.growToHold(kept.allocations);
        await Promise.all(kept.dispatches.map(({ dispatch }) => dispatch.pipeline.settled));
      },
      () => this.#encode(kept),
      (error) => this.#skip(kept, failureOf(report.describe(), error)),
    );
  }

  write(range: SlabRange, data: Float32Array | Int32Array, byteOffset: number): void {
    const kept = this.#queue.isIdle && this.#slabs.holds(range) ? data : data.slice();
    this.#enqueue(
      () => this.#slabs.holds(range),
      () => this.#slabs.growToHold([range]),
      () => {
        this.#commands.write(...this.#slabs.locate(range, byteOffset), kept);
        if (kept.byteLength >= range.bytes) range.failure = undefined;
      },
      (error) => {
        range.failure = failureOf(`an upload of ${kept.byteLength} bytes`, error);
      },
    );
  }

  read(range: SlabRange, byteOffset: number, bytes: number): Promise<ArrayBuffer> {
    const thrown = this.#thrown;
    return new Promise((resolve, reject) => {
      this.#enqueue(
        () => range.failure !== undefined || (this.#slabs.holds(range) && this.#readbacks.hasRoom(bytes)),
        () => this.#slabs.growToHold([range]).then(() => this.#readbacks.makeRoom(bytes)),
        () => {
          const [buffer, at] = this.#slabs.locate(range, byteOffset);
          resolve(this.#readOrThrow(range.failure ?? buffer, at, bytes, thrown));
        },
        (error) => reject(this.#failures.fatal ?? failureOf(`a read of ${bytes} bytes`, error)),
      );
    });
  }

  /** A real read, because a lost device reports its work as done. */
  async synchronize(): Promise<void> {
    const thrown = this.#thrown;
    await new Promise((resolve) => {
      this.#queue.add(
        () => void resolve(this.#readOrThrow(this.#faults.buffer, 0, 4, thrown).then(() => this.#timer?.reported)),
      );
    });
  }

  hasSucceeded(): Promise<boolean> {
    const look = async (): Promise<boolean> => {
      if (this.#failures.fatal) return false;
      const [, fault] = await Promise.all([this.#readbacks.read(this.#faults.buffer, 0, 4), this.#faults.first()]);
      return !fault;
    };
    return new Promise((resolve) => this.#queue.add(() => void resolve(look().catch(() => false))));
  }

  setApart(): () => Promise<Error | undefined> {
    let resume: FaultRecord["first"] | undefined;
    this.#queue.add(() => {
      if (!this.#failures.fatal) resume = this.#faults.setAside();
      return undefined;
    });
    const end = async (): Promise<Error | undefined> => this.#failures.fatal ?? (await resume?.())?.error;
    return () => new Promise((resolve) => this.#queue.add(() => void resolve(end())));
  }

  dispose(): void {
    this.#failures.fatal ??= new Error("webgpu: the backend has been disposed");
    this.#commands.submit();
    this.#queue.add(() => {
      for (const owner of [this.#slabs, this.#readbacks, this.#timer]) owner?.dispose();
      for (const buffer of [...this.#faults.buffers, this.#commands.paramBuffer]) buffer.destroy();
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

  #canStart({ allocations, dispatches }: QueuedRun): boolean {
    return (
      !this.#failures.fatal &&
      allocations.every((range) => this.#slabs.holds(range)) &&
      dispatches.every(({ dispatch: { pipeline } }) => pipeline.compiled ?? pipeline.error)
    );
  }

  #encode(run: QueuedRun): void {
    const { list, dispatches, allocations, numbers, report } = run;
    const broken = dispatches.find(({ dispatch }) => dispatch.pipeline.error);
    const failure = broken?.dispatch.pipeline.error
      ? failureOf(`compiling ${report.describe(broken.kernel)}`, broken.dispatch.pipeline.error)
      : allocations.find((range) => range.failure)?.failure;
    if (failure) {
      this.#skip(run, failure);
      return;
    }

    const commands = this.#commands;
    const { params } = commands;
    commands.beginRun(report, dispatches.length);
    const runNumber = list.hasGuards ? this.#faults.enrol(report) : 0;
    const timer = report.time && this.#startTimer();
    const { commitFrom = Infinity } = report;
    for (let i = 0; i < dispatches.length; i++) {
      const { kernel, dispatch, addresses, numbers: positions } = dispatches[i];
      const commits = kernel >= commitFrom;
      if (commits && this.#faults.hasSkipped) break;
      if (commits) this.#faults.updateGate();
      const first = commands.reserve(dispatch.params.length, dispatch.work);
      params.set(dispatch.params, first);
      params[first + Header.firstGroup] = dispatch.firstGroup;
      for (let j = 0; j < addresses.length; j += 3)
        params[first + addresses[j]] += allocations[addresses[j + 1]].start / 4 + addresses[j + 2];
      const places = dispatch.numbers;
      for (let j = 0; j < places.length; j += 2) params[first + places[j]] += numbers[positions[places[j + 1]]];
      if (dispatch.hasGuards) params[first + Header.run] = runNumber;
      if (commits) params[first + Header.isGated] = 1;
      timer?.start(kernel, report);
      const pipeline = dispatch.pipeline.compiled as GPUComputePipeline;
      commands.dispatch(pipeline, this.#slabs.bindGroup(dispatch.slabs), first, dispatch.workgroups);
    }
    timer?.finish(report);
  }

  /** State that the run would have overwritten is whole, so only what it writes before it commits is spoiled. */
  #skip({ list, allocations, report }: QueuedRun, error: Error): void {
    if (!this.#failures.fatal) this.#faults.skipped({ error, report });
    for (const written of list.writtenAllocations(report.commitFrom)) allocations[written].failure ??= error;
  }

  #startTimer(): Timer | undefined {
    if (this.#gpu.device.features.has("timestamp-query")) {
      this.#timer ??= new Timer(this.#gpu, this.#commands, this.#readbacks);
    }
    return this.#timer;
  }

  /** A read that was asked for before the latest fault was thrown does not throw it again. */
  async #readOrThrow(
    source: GPUBuffer | Error,
    byteOffset: number,
    bytes: number,
    thrown: number,
  ): Promise<ArrayBuffer> {
    if (this.#failures.fatal) throw this.#failures.fatal;
    const data =
      source instanceof Error || bytes === 0 ? new ArrayBuffer(0) : this.#readbacks.read(source, byteOffset, bytes);
    const [result, fault] = await Promise.all([data, this.#faults.first()]);
    if (fault && thrown === this.#thrown) {
      this.#thrown++;
      // In its turn, so that all that has been queued behind the failure fails with it.
      this.#queue.add(() => void (this.#failures.fatal ?? this.#faults.clear()));
      fault.report?.failed?.(fault.error);
      throw fault.error;
    }
    if (source instanceof Error) throw source;
    return result;
  }
}
