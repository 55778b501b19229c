import type { RunReport } from "@kindling/graph";
import { roundUp } from "../integers.ts";
import { PARAM_BYTES } from "../wgsl/link.ts";
import type { Failures } from "./failures.ts";
import { type Gpu, Usage, watch } from "./gpu.ts";
import { Receipts } from "./receipts.ts";

const PARAM_BUFFER_BYTES = 2 ** 20;
/** Data up to this size travels with the parameters when it must wait its turn. */
const INLINE_BYTES = 2 ** 16;
/** Small plans gather until there is this much to do; then the GPU starts, though the program may not yield. */
const DISPATCHES_PER_SUBMIT = 256;
const LARGE_PLAN = 8;

/** A part in the end of a submit. */
interface Closing {
  /** Adds the last commands. */
  encode(encoder: GPUCommandEncoder): void;
  submitted(): void;
}

/**
 * The commands that have not been submitted, and the parameters of their dispatches. They go as one command buffer,
 * after one upload, when the program yields or enough have gathered. A long run takes several.
 */
export class Commands {
  readonly paramBuffer: GPUBuffer;
  readonly params = new Int32Array(PARAM_BUFFER_BYTES / 4);
  readonly receipts: Receipts;
  readonly #gpu: Gpu;
  readonly #mostWork: number;
  readonly #failures: Failures;
  readonly #paramAlignment: number;
  readonly #dynamicOffset = [0];
  #paramWords = 0;
  #encoder: GPUCommandEncoder | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #pipeline: GPUComputePipeline | undefined;
  #runs: RunReport[] = [];
  #closings: Closing[] = [];
  #work = 0;
  #dispatches = 0;
  #hasLargePlan = false;
  #isScheduled = false;

  constructor(gpu: Gpu, failures: Failures, mostWork: number) {
    this.receipts = new Receipts(gpu);
    this.#gpu = gpu;
    this.#mostWork = mostWork;
    this.#failures = failures;
    this.#paramAlignment = gpu.device.limits.minUniformBufferOffsetAlignment / 4;
    // The last dispatch's binding reaches past its own parameters.
    const usage = Usage.uniform | Usage.copySource | Usage.copyTarget;
    this.paramBuffer = gpu.createBuffer(PARAM_BUFFER_BYTES + PARAM_BYTES, usage);
  }

  /** A run is not submitted at its own end, so that the reads that follow it can join it. */
  beginRun(report: RunReport, dispatches: number): void {
    if (this.#hasLargePlan || this.#dispatches >= DISPATCHES_PER_SUBMIT) this.submit();
    this.#hasLargePlan = dispatches >= LARGE_PLAN;
    this.#runs.push(report);
  }

  /** Makes room for some work and its words in `params`, which may take a submit, and gives their position. */
  reserve(words: number, work = 0): number {
    let position = roundUp(this.#paramWords, this.#paramAlignment);
    if (position + words > this.params.length || this.#work + work > this.#mostWork) {
      const unfinished = this.#runs.slice(-1);
      this.submit();
      this.#runs = unfinished;
      position = roundUp(this.#paramWords, this.#paramAlignment);
    }
    this.#paramWords = position + words;
    this.#work += work;
    return position;
  }

  dispatch(pipeline: GPUComputePipeline, bindGroup: GPUBindGroup, params: number, workgroups: number): void {
    const pass = this.#pass ?? this.beginPass();
    if (pipeline !== this.#pipeline) pass.setPipeline(pipeline);
    this.#pipeline = pipeline;
    this.#dynamicOffset[0] = params * 4;
    pass.setBindGroup(0, bindGroup, this.#dynamicOffset);
    pass.dispatchWorkgroups(workgroups);
    this.#dispatches++;
    this.#gpu.counters.dispatches++;
  }

  beginPass(descriptor?: GPUComputePassDescriptor): GPUComputePassEncoder {
    this.#pass = this.encoder().beginComputePass(descriptor);
    return this.#pass;
  }

  /** A direct upload would overtake the commands that are waiting, which may still use the range. */
  write(buffer: GPUBuffer, byteOffset: number, data: Float32Array | Int32Array): void {
    if (this.#encoder && !this.#hasLargePlan && data.byteLength <= INLINE_BYTES) {
      const position = this.reserve(data.length);
      this.params.set(new Int32Array(data.buffer, data.byteOffset, data.length), position);
      this.encoder().copyBufferToBuffer(this.paramBuffer, position * 4, buffer, byteOffset, data.byteLength);
    } else {
      this.submit();
      const [, failure] = watch(this.#gpu.device, () => this.#gpu.upload(buffer, byteOffset, data));
      this.#failures.watchSubmit(failure, []);
    }
  }

  /** The command encoder, outside any pass. */
  encoder(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = undefined;
    this.#pipeline = undefined;
    this.#encoder ??= this.#gpu.device.createCommandEncoder();
    if (!this.#isScheduled) {
      this.#isScheduled = true;
      // In Node, `queueMicrotask` takes ten times as long.
      void Promise.resolve().then(() => {
        this.submit();
        this.#isScheduled = false;
      });
    }
    return this.#encoder;
  }

  onSubmit(closing: Closing): void {
    this.#closings.push(closing);
  }

  submit(): void {
    if (!this.#encoder) return;
    this.receipts.count(this.#pass ?? this.beginPass());
    const encoder = this.encoder();
    const closings = this.#closings.splice(0);
    for (const closing of closings) closing.encode(encoder);
    const { device, counters } = this.#gpu;
    const [, failure] = watch(device, () => {
      if (this.#paramWords > 0) this.#gpu.upload(this.paramBuffer, 0, this.params.subarray(0, this.#paramWords));
      device.queue.submit([encoder.finish()]);
    });
    counters.submits++;
    this.#failures.watchSubmit(failure, this.#runs);
    this.#encoder = undefined;
    this.#paramWords = 0;
    this.#dispatches = 0;
    this.#work = 0;
    this.#hasLargePlan = false;
    this.#runs = [];
    for (const closing of closings) closing.submitted();
  }
}
