import type { Access, Backend, ContractKernel, FaultMessage, Kernel, LoopKernel, ScalarType } from "@kindling/graph";
import { POISON, wordsOf } from "../reference/memory.ts";
import { isPerRow } from "../reference/parts.ts";
import { BodyBuilder } from "./body-builder.ts";
import { denseStrides, mergeAxes } from "./layout.ts";
import { Random } from "./random.ts";

/** A view of a new buffer that just fits it. By default it is f32, dense, row-major and random. */
export interface ViewSpec {
  readonly type?: ScalarType;
  readonly strides?: readonly number[];
  /** Without `strides`: dense over these axes, outermost first, and broadcast along the others. */
  readonly order?: readonly number[];
  /** Elements of the buffer before and after those that the view reaches. */
  readonly before?: number;
  readonly after?: number;
  /** Further elements before the view, passed as one of the run's numbers. */
  readonly shift?: number;
  /** The buffer's contents by position. A list repeats. */
  readonly fill?: ArrayLike<number> | ((position: number) => number);
}

export interface SpaceSpec {
  readonly sizes: readonly number[];
  /** The reduced axes. */
  readonly over?: readonly number[];
  /** At most how many parts to cut the reduction into; `"asked"` leaves it to the backend's `split`. */
  readonly parts?: number | "asked";
}

export interface ContractionSpec extends SpaceSpec {
  readonly left: ViewSpec;
  readonly right: ViewSpec;
  readonly float16?: boolean;
}

export interface JobBuffer {
  readonly type: ScalarType;
  /** The bits before the run. */
  contents: Int32Array;
  /** An earlier buffer whose memory this one takes over. */
  readonly reuses?: number;
}

/** A float may be off by `absolute + relative * |expected|`. */
export interface Tolerance {
  readonly relative?: number;
  readonly absolute?: number;
  /** Whether -0 differs from 0. */
  readonly signedZeros?: boolean;
}

/** Kernels written by hand for one backend, with the data to run them on. */
export class Job {
  readonly backend: Backend;
  readonly random: Random;
  readonly kernels: Kernel[] = [];
  readonly buffers: JobBuffer[] = [];
  /** The bits of the run's numbers. */
  readonly numbers: number[] = [];
  /** The message of each guard site. */
  readonly faults: FaultMessage[] = [];
  /** How many allocations the buffers are dealt into. */
  allocations: number;
  /** Exact by default: random floats are small whole numbers, so that sums in any order agree. */
  tolerance: Tolerance = {};

  constructor(backend: Backend, seed = "") {
    this.backend = backend;
    this.random = new Random(seed);
    this.allocations = this.random.pick([1, 2, Infinity]);
  }

  /** Fills with floats that use all their bits. */
  uniform(low = -1, high = 1): { fill: () => number } {
    return { fill: () => this.random.uniform(low, high) };
  }

  input(sizes: readonly number[], spec: ViewSpec = {}): Access {
    const access = this.output(sizes, spec);
    const { type, contents } = this.buffers[access.buffer];
    const { fill = (): number => (type === "bool" ? this.random.integer(0, 1) : this.random.integer(-4, 4)) } = spec;
    const elements = wordsOf(contents.buffer)[type];
    for (let i = 0; i < elements.length; i++)
      elements[i] = typeof fill === "function" ? fill(i) : fill[i % fill.length];
    return access;
  }

  /** The buffer starts as poison, which must survive wherever the view does not reach. */
  output(sizes: readonly number[], spec: ViewSpec = {}): Access {
    const { type = "f32", strides = denseStrides(sizes, spec.order), before = 0, after = 0, shift } = spec;
    const reach = (extreme: typeof Math.min): number =>
      sizes.reduce((sum, size, axis) => sum + extreme(0, (size - 1) * strides[axis]), 0);
    const offset = before - reach(Math.min);
    const contents = new Int32Array((shift ?? 0) + offset + reach(Math.max) + 1 + after).fill(POISON);
    const buffer = this.buffers.push({ type, contents }) - 1;
    return { buffer, offset, strides, ...(shift !== undefined && { shift: this.number(shift, "i32") }) };
  }

  /** The same view of a new buffer in the same memory, as a memory planner makes. */
  reuse(access: Access): Access {
    return { ...access, buffer: this.buffers.push({ ...this.buffers[access.buffer], reuses: access.buffer }) - 1 };
  }

  /** Adds one of the run's numbers, and returns its position. */
  number(value: number, type: ScalarType = "f32"): number {
    return this.numbers.push(type === "f32" ? new Int32Array(Float32Array.of(value).buffer)[0] : value) - 1;
  }

  loop(space: SpaceSpec, write: (body: BodyBuilder) => void): void {
    this.kernels.push(this.#cut(this.#loopKernel(space, write), space.parts));
  }

  map(sizes: readonly number[], write: (body: BodyBuilder) => void): void {
    this.loop({ sizes }, write);
  }

  /** One map for each length. */
  group(lengths: readonly number[], write: (body: BodyBuilder, length: number) => void): void {
    const members = lengths.map((length) => this.#loopKernel({ sizes: [length] }, (body) => write(body, length)));
    this.kernels.push({ kind: "group", members });
  }

  /** Without an epilogue, it stores the product densely. */
  contract(spec: ContractionSpec, epilogue = (body: BodyBuilder): unknown => body.rowOutput(body.product())): void {
    const operands = [spec.left, spec.right].map((operand) => this.input(spec.sizes, operand));
    const kernel = this.#loopKernel(spec, epilogue, operands);
    const [left, right] = operands;
    const contraction = { ...kernel, kind: "contract", left, right, float16: spec.float16 ?? false } as const;
    this.kernels.push(this.#cut(contraction, spec.parts));
  }

  /** `operands` are rewritten in place to the kernel's merged axes. */
  #loopKernel({ sizes, over }: SpaceSpec, write: (body: BodyBuilder) => void, operands: Access[] = []): LoopKernel {
    const reduced = sizes.map((_, axis) => over?.includes(axis) ?? false);
    const builder = new BodyBuilder(this, sizes, reduced);
    write(builder);
    const body = builder.finish();
    const affines = [...operands, ...body.loads, ...body.stores, ...body.indices];
    const { rewrite, ...space } = mergeAxes({ sizes, reduced }, affines);
    operands.splice(0, operands.length, ...operands.map(rewrite));
    const [loads, stores] = [body.loads.map(rewrite), body.stores.map(rewrite)];
    return { kind: "loop", ...space, ...body, loads, stores, indices: body.indices.map(rewrite) };
  }

  /** Sets `parts`, and makes room for each part's results. */
  #cut<K extends LoopKernel | ContractKernel>(kernel: K, request: SpaceSpec["parts"] = 1): K {
    const most = request === "asked" ? this.backend.split(kernel) : request;
    if (!(Number.isInteger(most) && most >= 1)) throw new RangeError(`cannot cut a kernel into ${most} parts`);
    const size = kernel.sizes[kernel.reduced.indexOf(true)] ?? 1;
    const length = Math.ceil(size / most);
    const count = Math.ceil(size / length);
    if (count === 1) return kernel;
    const perRow = kernel.stores.filter((it) => isPerRow(it, kernel.reduced)).map((it) => this.buffers[it.buffer]);
    const stride = Math.max(...perRow.map(({ contents }) => contents.length));
    for (const buffer of perRow) buffer.contents = new Int32Array(count * stride).fill(POISON);
    return { ...kernel, parts: { count, length, stride } };
  }
}
