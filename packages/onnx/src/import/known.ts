import { type Device, full, type Shape, type Tensor, tensor } from "@kindling/tensor";
import { broadcastShapes, isFloat, sameNumbers, show, sizeOf } from "@kindling/tensor/internal";

/** What a graph passes from node to node. */
export type Value = Tensor | Known;

export type DeviceType = "float32" | "int32" | "uint8" | "bool";
/** The host keeps float64, as its last bit may decide a size. */
export type KnownType = DeviceType | "float64";

export const MAX_KNOWN_ELEMENTS = 2 ** 16;

/**
 * A few numbers on the host, such as a shape. Its methods are those of `Tensor`, so that one operator serves both.
 * Its whole numbers may be beyond int32.
 */
export class Known {
  readonly dtype: KnownType;
  readonly shape: Shape;
  readonly data: readonly number[];

  constructor(dtype: KnownType, shape: Shape, element: (position: number) => number) {
    if (shape.some((size) => size < 0) || !(sizeOf(shape) <= MAX_KNOWN_ELEMENTS)) {
      throw new RangeError(`arithmetic on shapes cannot make a value of shape ${show(shape)}`);
    }
    this.dtype = dtype;
    this.shape = shape;
    this.data = Array.from({ length: sizeOf(shape) }, (_, position) => element(position));
  }

  /** Waits for a tensor's elements. That is needed only where a size depends on data. */
  static of(value: Value): Known {
    if (value instanceof Known) return value;
    const data = value.dataSync();
    return new Known(typeOf(value), value.shape, (i) => data[i]);
  }

  /** One element for each of the operands', which broadcast. */
  static map(dtype: KnownType, operands: readonly Known[], compute: (...elements: number[]) => number): Known {
    const shape = operands.map((each) => each.shape).reduce(broadcastShapes);
    const spread = operands.map((each) => each.expand(shape).data);
    return new Known(dtype, shape, (i) => compute(...spread.map((data) => data[i])));
  }

  static cat(parts: readonly Known[], dim: number): Known {
    const [{ dtype, shape }] = parts;
    if (parts.some((part) => part.ndim !== shape.length || !sameNumbers(part.shape.with(dim, shape[dim]), shape))) {
      throw new Error(`shapes ${parts.map((part) => show(part.shape)).join(", ")} cannot be joined along ${dim}`);
    }
    const joined = shape.with(
      dim,
      parts.reduce((length, part) => length + part.shape[dim], 0),
    );
    return Known.#byIndex(dtype, joined, (index) => {
      let [part, at] = [0, index[dim]];
      while (at >= parts[part].shape[dim]) at -= parts[part++].shape[dim];
      return parts[part].#at(index.with(dim, at));
    });
  }

  static #byIndex(dtype: KnownType, shape: Shape, element: (index: number[]) => number): Known {
    const strides = shape.map((_, dim) => sizeOf(shape.slice(dim + 1)));
    return new Known(dtype, shape, (i) => element(shape.map((size, dim) => Math.floor(i / strides[dim]) % size)));
  }

  get ndim(): number {
    return this.shape.length;
  }

  reshape(sizes: Shape): Known {
    const rest = this.data.length / sizeOf(sizes.filter((size) => size !== -1));
    const shape = sizes.map((size, dim) => (dim === sizes.indexOf(-1) ? Math.floor(rest) : size));
    if (sizeOf(shape) !== this.data.length) throw new Error(`shape ${show(this.shape)} cannot become ${show(sizes)}`);
    return new Known(this.dtype, shape, (i) => this.data[i]);
  }

  permute(dims: readonly number[]): Known {
    if (dims.length !== this.ndim || this.shape.some((_, dim) => !dims.includes(dim))) {
      throw new Error(`${show(dims)} is no order of ${this.ndim} dimensions`);
    }
    const shape = dims.map((dim) => this.shape[dim]);
    return Known.#byIndex(this.dtype, shape, (index) => this.#at(index.map((_, dim) => index[dims.indexOf(dim)])));
  }

  expand(shape: Shape): Known {
    const own = (index: number[]): number[] =>
      this.shape.map((size, dim) => index[dim + shape.length - this.ndim] % size);
    return Known.#byIndex(this.dtype, shape, (index) => this.#at(own(index)));
  }

  slice(dim: number, start: number, end: number | null, step: number): Known {
    const size = this.shape[dim];
    const [low, high] = step > 0 ? [0, size] : [-1, size - 1];
    const within = (at: number): number => Math.min(Math.max(at < 0 ? at + size : at, low), high);
    const [first, last] = [within(start), within(end ?? step * Infinity)];
    const count = Math.max(Math.ceil((last - first) / step), 0);
    return this.take(dim, new Known("int32", [count], (i) => first + i * step));
  }

  /** As ONNX's Gather. */
  take(dim: number, indices: Known): Known {
    const size = this.shape[dim];
    const outside = indices.data.find((at) => !(at >= -size && at < size));
    if (outside !== undefined) throw new RangeError(`index ${outside} is out of range for a dimension of size ${size}`);
    return Known.#byIndex(this.dtype, this.shape.toSpliced(dim, 1, ...indices.shape), (index) => {
      const at = indices.#at(index.slice(dim, dim + indices.ndim));
      return this.#at(index.toSpliced(dim, indices.ndim, at < 0 ? at + size : at));
    });
  }

  upload(device: Device | undefined): Tensor {
    const [{ shape, data }, dtype] = [this, deviceType(this.dtype)];
    return data.length === 1 ? full(shape, data[0], { dtype, device }) : tensor(data, { shape, dtype, device });
  }

  #at(index: readonly number[]): number {
    return this.data[index.reduce((position, at, dim) => position * this.shape[dim] + at, 0)];
  }
}

export function typeOf({ dtype }: Value): KnownType {
  return dtype !== "float64" && isFloat(dtype) ? "float32" : (dtype as KnownType);
}

export function deviceType(dtype: KnownType): DeviceType {
  return dtype === "float64" ? "float32" : dtype;
}

export function areKnown(values: readonly Value[]): values is Known[] {
  return values.every((value) => value instanceof Known);
}
