import type { Allocation, Backend, Executable, Plan, PlanBuffer, RunReport } from "@kindling/graph";
import { POISON, wordsOf } from "../reference/memory.ts";
import type { Job } from "./job.ts";

export interface Outcome {
  /** Each buffer's elements after the run. */
  readonly buffers: readonly (Float32Array | Int32Array)[];
  /** The message of the guard that failed, if one did. */
  readonly fault: string | undefined;
}

/** What a job's failed guard throws. */
export class Fault extends Error {}

/** A job that a backend has prepared. Its buffers lie between canaries: poison that no kernel may change. */
export class PreparedJob {
  readonly plan: Plan;
  readonly executable: Executable;
  readonly report: RunReport;
  readonly #job: Job;
  readonly #backend: Backend;
  readonly #images: Int32Array[];

  constructor(job: Job, backend: Backend = job.backend) {
    const { buffers, ends } = place(job, backend.limits.alignment);
    this.#job = job;
    this.#backend = backend;
    this.#images = ends.map((bytes) => new Int32Array(bytes / 4).fill(POISON));
    for (const [i, { allocation, byteOffset }] of buffers.entries()) {
      this.#images[allocation].set(job.buffers[i].contents, byteOffset / 4);
    }
    this.plan = { kernels: job.kernels, buffers, numberCount: job.numbers.length };
    this.executable = backend.prepare(this.plan);
    this.report = {
      fault: (site, value, detail) => new Fault(job.faults[site](value, detail)),
      describe: (kernel) => (kernel === undefined ? "a test job" : `kernel ${kernel} of a test job`),
    };
  }

  /** New allocations that hold the job's data. The caller frees them. */
  upload(): Allocation[] {
    return this.#images.map((image) => {
      const allocation = this.#backend.allocate(image.byteLength);
      this.#backend.write(allocation, image);
      return allocation;
    });
  }

  /** Reads every buffer as it is now, and rejects if a canary has changed. */
  async download(allocations: readonly Allocation[]): Promise<Outcome["buffers"]> {
    const reads = allocations.map((allocation, i) => this.#backend.read(allocation, 0, this.#images[i].byteLength));
    const images = await Promise.all(reads);
    const buffers = this.plan.buffers.map(({ allocation, byteOffset, bytes }, i) =>
      wordsOf(images[allocation], byteOffset, bytes)[this.#job.buffers[i].type].slice(),
    );
    for (const { allocation, byteOffset, bytes } of this.plan.buffers) {
      wordsOf(images[allocation], byteOffset, bytes).i32.fill(POISON);
    }
    for (const [i, image] of images.entries()) {
      const stray = new Int32Array(image).findIndex((word) => word !== POISON);
      if (stray >= 0) throw new Error(`byte ${stray * 4} of allocation ${i} was written, outside every buffer`);
    }
    return buffers;
  }

  /** Runs once, on allocations of its own. */
  async run(report: RunReport = this.report): Promise<Outcome> {
    const allocations = this.upload();
    try {
      let fault: string | undefined;
      try {
        this.executable.run(allocations, Int32Array.from(this.#job.numbers), report);
        await this.#backend.synchronize();
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        fault = error.message;
      }
      return { buffers: await this.download(allocations), fault };
    } finally {
      for (const allocation of allocations) this.#backend.free(allocation);
    }
  }
}

/** Prepares a job and runs it once. */
export async function runJob(job: Job, backend: Backend = job.backend): Promise<Outcome> {
  const prepared = new PreparedJob(job, backend);
  try {
    return await prepared.run();
  } finally {
    prepared.executable.dispose();
  }
}

function place(job: Job, alignment: number): { buffers: PlanBuffer[]; ends: number[] } {
  const buffers: PlanBuffer[] = [];
  const ends: number[] = [];
  for (const { contents, reuses } of job.buffers) {
    if (reuses !== undefined) {
      buffers.push(buffers[reuses]);
      continue;
    }
    const allocation = ends.length < job.allocations ? ends.push(alignment) - 1 : buffers.length % ends.length;
    buffers.push({ allocation, byteOffset: ends[allocation], bytes: contents.byteLength });
    ends[allocation] += (Math.ceil(contents.byteLength / alignment) + 1) * alignment;
  }
  return { buffers, ends };
}
