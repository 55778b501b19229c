/// <reference lib="esnext.disposable" preserve="true" />
import type { MethodsOf } from "@kindling/dispatch";
import { type Shape, sameNumbers, sizeOf, type View } from "@kindling/graph";
import type { BackwardOptions } from "../autograd/backward.ts";
import type { ArrayOfRank, NestedArray } from "../host/read.ts";
import { Cell } from "./cell.ts";
import { context } from "./context.ts";
import { type Device, deviceOf } from "./devices.ts";
import type { DType, Quantization, TensorData } from "./dtype.ts";
import { formatShape, opError } from "./errors.ts";
import { adopt } from "./scope.ts";
import { resolveDim } from "./shape.ts";
import { noteRead } from "./trace.ts";
import { VERSION } from "./version.ts";

// Safari lacks it. `using` from TypeScript throws without it, and esbuild and Babel fall back on this same symbol.
(Symbol as { dispose: symbol }).dispose ??= Symbol.for("Symbol.dispose");

/** Parameters and buffers are a module's state: what `stateDict()` saves. */
export type Role = "parameter" | "buffer";

/**
 * Where a value that has not changed since can be had again: from the file that it was loaded from, or from the base
 * model of an adapter, which checkpoints therefore leave out.
 */
export type Source = "file" | "base";

/** What a tensor has from autograd and from the host. */
export interface Members {
  /** Whether ops on it are recorded for `backward`. Only a tensor that no recorded op made can be switched. */
  requiresGrad: boolean;
  /** False for the result of recorded ops, which `backward` passes through and gives no `grad`. */
  readonly isLeaf: boolean;
  /** What `backward` has accumulated, as a new handle each time. Set it to replace it, or to `null` to clear it. */
  grad: Tensor | null;
  /** Adds this tensor's gradient to the `grad` of every tensor that it came from and that requires one. */
  backward(options?: BackwardOptions): void;
  /**
   * Gives this handle a new value of the same shape, dtype and device. Earlier views and values saved for backward
   * keep the old one. It is not differentiated. A quantised tensor stays so, and rounds the value.
   */
  assign(value: Tensor): this;
  /**
   * The elements in row-major order. Given `into`, it fills and returns that array rather than make one. Of the three
   * types of array, the compiler takes the one that you declare.
   */
  data<Data extends TensorData = TensorData>(into?: Data): Promise<Data>;
  /** Like `data`, on the CPU only. */
  dataSync<Data extends TensorData = TensorData>(): Data;
  /** The value of a tensor with one element; a bool is 0 or 1. */
  item(): Promise<number>;
  /** Like `item`, on the CPU only. */
  itemSync(): number;
  /** The elements as nested arrays, as deep as the type that you declare; bools are 0 or 1. */
  toArray<Values extends NestedArray<number> = NestedArray<number>>(): Promise<Values>;
  /** The same for a tensor of `ndim` dimensions, which it checks: `toArray(2)` gives `number[][]`. */
  toArray<Rank extends number>(ndim: Rank): Promise<ArrayOfRank<Rank>>;
  /** Shows the values where they can be read without waiting. */
  toString(): string;
}

export interface Tensor extends Members, MethodsOf<typeof import("../ops/methods.ts")> {}

/**
 * An n-dimensional array on a device. Tensors are values: no op changes one, except `assign`.
 * Make one with `tensor`, `zeros`, `randn` and the like. Most ops are methods too.
 */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: members.ts installs the rest
export class Tensor {
  readonly #shape: Shape;
  #dtype: DType;
  /** @internal */
  readonly cell: Cell;
  /** @internal Whether it was made from another handle's storage. */
  isView = false;
  /** @internal */
  isKept = false;
  /** @internal */
  assignedRole: Role | null = null;
  /** @internal */
  source: Source | null = null;
  #expiry: string | null = null;

  private constructor(view: View, dtype: DType) {
    this.#shape = view.shape;
    this.#dtype = dtype;
    this.cell = new Cell(view);
  }

  /** @internal A handle that belongs to the current scope. */
  static of(view: View, dtype: DType): Tensor {
    const tensor = new Tensor(view, dtype);
    adopt(tensor);
    return tensor;
  }

  /** @internal A handle that the caller must dispose. */
  static owned(view: View, dtype: DType): Tensor {
    return new Tensor(view, dtype);
  }

  /** @internal */
  get view(): View {
    const { view } = this.cell;
    if (context.trace) noteRead(context.trace, this.cell);
    if (view) return view;
    const tensor = `a ${this.dtype} tensor of shape ${formatShape(this.shape)}`;
    throw opError(this.#expiry ? `${tensor} was freed when ${this.#expiry}` : `${tensor} was used after dispose()`);
  }

  /** The size of each dimension. It is a copy, as other tensors share the original. */
  get shape(): Shape {
    return [...this.#shape];
  }

  get dtype(): DType {
    return this.#dtype;
  }

  /** @internal For a module that converts its state under the handles that it has. */
  changeDtype(dtype: DType): void {
    this.#dtype = dtype;
  }

  get device(): Device {
    return deviceOf(this.view.storage.stream);
  }

  /** Set for the float32 result of `quantize`, and for views of it. */
  get quantization(): Quantization | null {
    const { format } = this.view.storage;
    return format === "q8" ? "int8" : format === "q4" ? "int4" : null;
  }

  get ndim(): number {
    return this.#shape.length;
  }

  /** The number of elements. */
  numel(): number {
    return sizeOf(this.#shape);
  }

  /** The size of one dimension; a negative `dim` counts from the end. */
  size(dim: number): number {
    return this.#shape[resolveDim(dim, this.ndim)] ?? 1;
  }

  /** Whether both are the same view of one storage, and so surely equal. It reads no element. */
  isSetTo(other: Tensor): boolean {
    const [a, b] = [this.view, other.view];
    const isAlike = sameNumbers(a.shape, b.shape) && sameNumbers(a.strides, b.strides);
    return a.storage === b.storage && a.offset === b.offset && isAlike;
  }

  /** Set by `parameter` and `buffer`. */
  get role(): Role | null {
    return this.assignedRole;
  }

  /** Lets it outlive the scopes that it was made in. It is then freed by `dispose` or garbage collection. */
  keep(): this {
    const { stream } = this.view.storage;
    // State that a step makes on first use, such as a mask or an optimizer's zeros, must outlive its failure.
    stream.computeConstant(this.view, (computed) => this.cell.rebind(computed));
    stream.residents.keep(this.view.storage);
    this.isKept = true;
    return this;
  }

  /** Frees it now. Other handles to its storage stay valid. */
  dispose(): void {
    const { journal } = context;
    if (!this.isKept || !journal?.isOpen) {
      this.cell.release();
      return;
    }
    context.trace?.disposed.add(this.cell);
    journal.remember(this.cell);
    this.cell.empty();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  get isDisposed(): boolean {
    return this.cell.view === null;
  }

  /** For code that lends tensors: frees it unless `keep()` was called. A later use says "… was freed when `when`". */
  expire(when: string = "its scope or compiled step ended. Return it from there, or call keep() on it."): void {
    if (this.isKept || this.isDisposed) return;
    this.#expiry = when;
    this.cell.release();
  }

  /** @internal */
  toJSON(): never {
    throw opError("a tensor cannot be written as JSON, since reading it is async. Use `await t.toArray()`.", TypeError);
  }

  /** @internal Without this, `loss > 1` would be false and `total += loss` would be text, in silence. */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return this.toString();
    throw opError(
      "operators do not work on tensors. Use methods such as add() and gt(), or `await t.item()`.",
      TypeError,
    );
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  /** @internal Lets another copy of this package say where a tensor came from. */
  get [Symbol.for("kindling.tensorVersion")](): string {
    return VERSION;
  }
}
