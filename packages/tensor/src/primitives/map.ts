import {
  type DataNumber,
  denseStrides,
  type Expr,
  isRowMajor,
  memoryOrder,
  type Operand,
  type Operation,
  type Positions,
  ScalarFunction,
  type Shape,
  sizeOf,
  typeCode,
  typeOf,
} from "@kindling/graph";
import type { Device } from "../core/devices.ts";
import { type DType, dtypeOf, scalarTypeOf } from "../core/dtype.ts";
import { broadcastShapes } from "../core/shape.ts";
import { Tensor } from "../core/tensor.ts";
import { withinBufferLimit } from "./pack.ts";
import { record } from "./record.ts";

type MapOperation = Extract<Operation, { kind: "map" }>;

/** A scalar expression, built once for each list of argument types. Make it once: plans know it by identity. */
export class Formula {
  readonly #build: (...args: Expr[]) => Expr;
  readonly #typed = new Map<number | string, MapOperation>();
  /** Nearly every call has the types of the one before. */
  #last: { readonly key: number | string; readonly operation: MapOperation } | undefined;

  constructor(build: (...args: Expr[]) => Expr) {
    this.#build = build;
  }

  typedFor(operands: readonly Operand[]): MapOperation {
    let code = 1;
    for (let i = 0; i < operands.length; i++) code = 3 * code + typeCode(typeOf(operands[i]));
    const key = code <= Number.MAX_SAFE_INTEGER ? code : operands.map(typeOf).join();
    if (this.#last?.key === key) return this.#last.operation;
    let operation = this.#typed.get(key);
    if (!operation) {
      operation = { kind: "map", fn: new ScalarFunction(operands.map(typeOf), this.#build) };
      this.#typed.set(key, operation);
    }
    this.#last = { key, operation };
    return operation;
  }
}

export const times = new Formula((a: Expr, b: Expr): Expr => a.mul(b));

/** A plain number is an f32 that is data: changing it compiles nothing. */
export type MapOperand = Tensor | number | DataNumber | Positions;

export interface MapOptions {
  /** By default, what the operands broadcast to. They must broadcast to it. */
  readonly shape?: Shape;
  /** By default, the formula's type. A narrower one wraps or rounds the formula's result. */
  readonly dtype?: DType;
  /** The dimensions from outermost to innermost in memory. By default, as in the first operand of full size. */
  readonly order?: readonly number[];
  /** Only matters when no operand is a tensor. */
  readonly device?: Device;
}

const SCALAR: Shape = [];

/** Computes `formula` at every element. Maps fuse with each other, and into reductions and contractions. */
export function map(formula: Formula, args: readonly MapOperand[], options?: MapOptions): Tensor {
  const operands = new Array<Operand>(args.length);
  let shape = options?.shape ?? SCALAR;
  for (let i = 0; i < args.length; i++) {
    const operand = toOperand(args[i]);
    operands[i] = operand;
    if ("shape" in operand && operand.shape !== shape) shape = broadcastShapes(shape, operand.shape);
  }
  const operation = formula.typedFor(operands);
  const strides = options?.order ? denseStrides(shape, options.order) : stridesLikeOperands(shape, operands);
  const dtype = options?.dtype ?? dtypeOf(operation.fn.body.type);
  return record(operation, withinBufferLimit(operands), { shape, strides, dtype, device: options?.device });
}

/** A number of the given dtype that is data. The caller checks that it fits. */
export function dataNumber(value: number, dtype: DType): DataNumber {
  return { value, type: scalarTypeOf(dtype) };
}

/** An i32 size or stride. It is part of the plan but not of the kernel's code, which many shapes then share. */
export function structural(value: number): Positions {
  return { shape: SCALAR, strides: SCALAR, offset: value };
}

/** The i32 `start + step * i`, where `i` is each element's index along `dim` of `shape`. */
export function coordinate(shape: Shape, dim: number, step = 1, start = 0): Positions {
  return {
    shape: shape.map((size, d) => (d === dim ? size : 1)),
    strides: shape.map((_, d) => (d === dim ? step : 0)),
    offset: start,
  };
}

/** Each element's i32 position in row-major order. */
export function linearIndex(shape: Shape): Positions {
  return { shape, strides: denseStrides(shape), offset: 0 };
}

/**
 * Operands for reading `source` at computed indices along `dims`: the source, which has size 1 there, then the
 * stride of each. In the formula, `source.gather(i.mul(stride))` is the element at index `i`, which must be in
 * range (guard or clamp it). Gathers are fastest when `i` does not change along the result's innermost dimension.
 */
export function along(source: Tensor, dims: readonly number[]): [Tensor, ...Positions[]] {
  const { view } = source;
  const shape = view.shape.map((size, dim) => (dims.includes(dim) ? 1 : size));
  return [Tensor.of({ ...view, shape }, source.dtype), ...dims.map((dim) => structural(view.strides[dim]))];
}

function toOperand(arg: MapOperand): Operand {
  return arg instanceof Tensor ? arg.view : typeof arg === "number" ? { value: arg, type: "f32" } : arg;
}

function stridesLikeOperands(shape: Shape, operands: readonly Operand[]): readonly number[] {
  for (let i = 0; i < operands.length; i++) {
    const operand = operands[i];
    if (!operand.storage || operand.shape.length !== shape.length) continue;
    const { strides } = operand;
    if (operand.shape !== shape && sizeOf(operand.shape) !== sizeOf(shape)) continue;
    if (isRowMajor(shape, strides)) return strides;
    if (shape.every((size, dim) => size === 1 || strides[dim] !== 0)) {
      return denseStrides(shape, memoryOrder(shape, strides));
    }
  }
  return denseStrides(shape);
}
