import {
  type DataNumber,
  denseStrides,
  describeOrigin,
  type Expr,
  type Format,
  memoryOrder,
  type Operand,
  type Operation,
  type Origin,
  type Shape,
  Storage,
  sameStrides,
  sizeOf,
  type View,
} from "@kindling/graph";
import type { Cell } from "../core/cell.ts";
import { context, within } from "../core/context.ts";
import { type Device, deviceOf } from "../core/devices.ts";
import { Tensor } from "../core/tensor.ts";
import { copy } from "../primitives/copy.ts";
import { coordinate, Formula, map } from "../primitives/map.ts";
import { append } from "../primitives/record.ts";
import { GOLDEN_RATIO, randomBits } from "../random/generator.ts";
import { forAllSamples, type Primitive, sampleOf, stacked } from "./rules.ts";

/** What the ops inside `vmap` take for the storage of one sample. It has no elements, and stands for all samples. */
class Sample extends Storage {
  readonly batch: Batch;
  /** Sample `i` is the `length` elements from `all.offset + i * step` on. */
  readonly all: View;
  readonly step: number;

  constructor(batch: Batch, all: View, step: number, length: number) {
    super(all.storage.stream, all.storage.format, length);
    this.batch = batch;
    this.all = all;
    this.step = step;
    this.failure =
      "vmap: this tensor has a value for each sample, so it cannot be read or moved, nor used once the function has " +
      "ended. Return it from the function, and choose between values with where().";
  }

  override retain(): void {
    this.all.storage.retain();
  }

  override release(): void {
    this.all.storage.release();
  }
}

const keyOfSample = new Formula((sample: Expr, key: Expr): Expr => randomBits(sample, key, key.add(GOLDEN_RATIO)));

/** One call of `vmap`. It takes each primitive that depends on the sample, and records one for all samples instead. */
export class Batch {
  readonly size: number;
  /** Hears of each primitive that it records in place of another. */
  onRecord: ((primitive: Primitive, output: View) => void) | null = null;
  readonly #drawsAlike: boolean;
  /** The keys of the random ops that have been called inside it. A backward pass draws with them again. */
  readonly #keys = new WeakSet<Operand>();
  readonly #changes = new Map<Cell, Origin | null>();
  #outer: Batch | null = null;

  constructor(size: number, drawsAlike: boolean) {
    this.size = size;
    this.#drawsAlike = drawsAlike;
  }

  /** A backward pass enters it again, perhaps inside other batches than the forward pass was. */
  run<R>(fn: () => R): R {
    this.#outer = context.batch;
    return within("batch", this, fn);
  }

  /** One sample of a tensor, for use inside. Must be called inside an op. */
  split(tensor: Tensor): Tensor {
    const { shape, strides } = sampleOf(tensor.view, 0);
    const order = memoryOrder(shape, strides);
    const isReady = tensor.view.strides[0] >= 0 && sameStrides(shape, strides, denseStrides(shape, order));
    const { view } = isReady ? tensor : copy(tensor, [0, ...order.map((dim) => dim + 1)]);
    const sample = Tensor.of(this.#sample(view, shape, view.strides.slice(1), view.strides[0]), tensor.dtype);
    sample.isView = true;
    return sample;
  }

  /** All samples of a tensor that was made inside. */
  join(sample: Tensor): Tensor {
    const { view, dtype, isView } = sample;
    const all = Tensor.of(this.#lift(view) as View, dtype);
    all.isView = isView || !this.#owns(view.storage);
    return all;
  }

  append(
    operation: Operation,
    operands: readonly Operand[],
    format: Format,
    shape: Shape,
    strides: readonly number[],
    device?: Device,
  ): View {
    return within("batch", this.#outer, () => {
      if (!operands.some((operand) => this.#owns(operand.storage) || this.#keys.has(operand))) {
        return append(operation, operands, format, shape, strides, device);
      }
      const stream = operands.find(({ storage }) => storage)?.storage?.stream;
      const place = stream ? deviceOf(stream) : device;
      const own = operands.map((operand) => (this.#keys.has(operand) ? this.#ownKey(operand, place) : operand));
      const primitive = { operation, operands: own, format, shape, strides };
      const all = forAllSamples(primitive, this.size, (operand, over) => this.#lift(operand, over));
      const output = append(all.operation, all.operands, all.format, all.shape, all.strides, place);
      this.onRecord?.(all, output);
      return this.#sample(output, shape, strides);
    });
  }

  drew(key: readonly DataNumber[]): void {
    if (!this.#drawsAlike) for (const number of key) this.#keys.add(number);
    this.#outer?.drew(key);
  }

  willChange(cell: Cell): void {
    this.#changes.set(cell, context.origin);
    this.#outer?.willChange(cell);
  }

  /** Call it once the function's own tensors are freed, as those it may change. */
  assertStateIsShared(): void {
    const changes = [...this.#changes];
    this.#changes.clear();
    for (const [{ view }, origin] of changes) {
      if (!view || !origin) continue;
      if (origin.op === "backward") {
        throw new Error(
          "vmap: backward() has no place for the gradient of each sample. Return grad(loss, parameters).",
        );
      }
      if (!this.#owns(view.storage)) continue;
      const advice = origin.op === "batchNorm" ? "Call eval(), or use GroupNorm." : "Return the value instead.";
      throw new Error(`vmap: ${describeOrigin(origin)} would give one tensor a value for each sample. ${advice}`);
    }
  }

  #owns(storage: Storage | undefined): storage is Sample {
    return storage instanceof Sample && storage.batch === this;
  }

  #sample(all: View, shape: Shape, strides: readonly number[], step = all.storage.length / (this.size || 1)): View {
    return { storage: new Sample(this, all, step, sizeOf(shape)), shape, strides, offset: 0 };
  }

  #ownKey(key: Operand, device: Device | undefined): View {
    return this.#sample(map(keyOfSample, [coordinate([this.size], 0), key as DataNumber], { device }).view, [], []);
  }

  #lift(operand: Operand, shape?: Shape): Operand {
    const { storage } = operand;
    if (!storage) return operand;
    const sample = this.#owns(storage) ? storage : null;
    const { shape: all, strides, offset } = stacked(operand, this.size, sample?.step ?? 0, shape);
    return { storage: sample?.all.storage ?? storage, shape: all, strides, offset: offset + (sample?.all.offset ?? 0) };
  }
}
