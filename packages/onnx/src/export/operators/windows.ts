import { dimsFrom, float, int, Operand, product, range, type Size, Value } from "../graph/value.ts";
import { listOf, type Rows, ranks } from "./row.ts";

type Sizes = number | readonly number[];

interface ConvOptions {
  readonly stride: Sizes;
  readonly dilation: Sizes;
  readonly groups: number;
  readonly padding: Sizes | "same" | "valid";
  readonly outputPadding: Sizes;
}

interface PoolOptions {
  readonly stride: Sizes | null;
  readonly padding: Sizes;
  readonly dilation?: Sizes;
  readonly ceilMode: boolean;
  readonly countIncludePad: boolean;
  readonly returnIndices: boolean;
}

export const WINDOWS: Rows = {
  ...ranks(
    "conv",
    (rank) => (x: Operand, weight: Operand, bias: Value | null, options: ConvOptions) =>
      batched(x, rank, (y) => y.op("Conv", weight, ...(bias ? [bias] : []), convolution(weight, options))),
  ),
  ...ranks("convTranspose", (rank) => (x: Operand, weight: Operand, bias: Value | null, options: ConvOptions) => {
    const attributes = { ...convolution(weight, options), output_padding: listOf(options.outputPadding, rank) };
    return batched(x, rank, (y) => y.op("ConvTranspose", weight, ...(bias ? [bias] : []), attributes));
  }),
  ...ranks("maxPool", (rank) => (x: Operand, kernel: Sizes, options: PoolOptions) => {
    const pooled = (y: Operand): Value[] => maxPool(y, listOf(kernel, rank), options);
    return dimsFrom(0, options.returnIndices ? 2 : 1).map((result) => batched(x, rank, (y) => pooled(y)[result]));
  }),
  ...ranks(
    "avgPool",
    (rank) => (x: Operand, kernel: Sizes, options: PoolOptions) =>
      batched(x, rank, (y) => avgPool(y, listOf(kernel, rank), options)),
  ),
  ...ranks(
    "adaptiveAvgPool",
    (rank) => (x: Operand, sizes: Size | readonly (Size | null)[]) =>
      batched(x, rank, (y) =>
        adaptiveMean(
          y,
          listOf(sizes, rank).map((size, i) => size ?? y.size(2 + i)),
        ),
      ),
  ),
};

/** ONNX always takes a batch. */
function batched(x: Operand, rank: number, apply: (batch: Operand) => Value): Value {
  return x.ndim === rank + 2 ? apply(x) : apply(new Operand(x.unsqueeze(0), [1, ...x.shape])).squeeze(0);
}

function convolution(weight: Operand, { stride, dilation, groups, padding }: ConvOptions): Record<string, Sizes> {
  const kernel = weight.shape.slice(2) as number[];
  const dilations = listOf(dilation, kernel.length);
  const totals =
    padding === "same"
      ? kernel.map((size, i) => (size - 1) * dilations[i])
      : listOf(padding === "valid" ? 0 : padding, kernel.length).map((width) => 2 * width);
  const pads = [Math.floor, Math.ceil].flatMap((round) => totals.map((total) => round(total / 2)));
  return { kernel_shape: kernel, strides: listOf(stride, kernel.length), dilations, group: groups, pads };
}

interface Geometry {
  readonly strides: number[];
  readonly dilations: number[];
  readonly before: number[];
  /** With `ceilMode` it is wider, which every runtime reads alike: it is as wide as a last window can stick out. */
  readonly after: number[];
}

function geometryOf(kernel: readonly number[], { stride, padding, dilation = 1, ceilMode }: PoolOptions): Geometry {
  const [strides, before, dilations] = [stride ?? kernel, padding, dilation].map((each) => listOf(each, kernel.length));
  const widest = (i: number): number => Math.min(before[i] + strides[i] - 1, (kernel[i] - 1) * dilations[i]);
  return { strides, dilations, before, after: before.map((width, i) => (ceilMode ? widest(i) : width)) };
}

/** A window as large as its input may have any size. */
function isGlobal(x: Operand, kernel: readonly Size[], { padding, returnIndices }: PoolOptions): boolean {
  const isPlain = !returnIndices && listOf(padding).every((width) => width === 0);
  return isPlain && kernel.every((size, i) => size === x.size(2 + i));
}

function maxPool(x: Operand, kernel: readonly number[], options: PoolOptions): Value[] {
  if (isGlobal(x, kernel, options)) return [x.op("GlobalMaxPool")];
  const { strides, dilations, before, after } = geometryOf(kernel, options);
  // ONNX Runtime takes no padding as wide as the kernel.
  const isTooWide = after.some((width, i) => width >= kernel[i]);
  const pads = [...before, ...(isTooWide ? before : after)];
  const attributes = { kernel_shape: kernel, strides, dilations, pads, ceil_mode: isTooWide };
  const [values] = x.ops("MaxPool", options.returnIndices ? 2 : 1, attributes);
  // ONNX counts from the start of the batch, and PyTorch from that of the channel.
  return [values, new Value(values.node, "int64", 1).op("Mod", product(x.shape.slice(2)))];
}

function avgPool(x: Operand, kernel: readonly number[], options: PoolOptions): Value {
  if (isGlobal(x, kernel, options)) return x.op("GlobalAveragePool");
  const { strides, before, after } = geometryOf(kernel, options);
  const pooled = (y: Value, pads: number[], counted: boolean): Value =>
    y.op("AveragePool", { kernel_shape: kernel, strides, pads, count_include_pad: counted });
  const beyond = after.map((width, i) => width - before[i]);
  if (!beyond.some(Boolean)) return pooled(x, [...before, ...after], options.countIncludePad);
  if (!options.countIncludePad || !before.some(Boolean)) return pooled(x, [...before, ...after], false);
  // The padding counts, but what sticks out past it does not.
  return pooled(x.op("Pad", [0, 0, ...before, 0, 0, ...before]), [...before.map(() => 0), ...beyond], false);
}

export function adaptiveMean(x: Operand, sizes: readonly Size[]): Value {
  if (sizes.every((size) => size === 1)) return x.op("GlobalAveragePool");
  const inputs = x.shape.slice(2);
  const kernel = sizes.map((size, i) => (int(inputs[i]).fixed ?? Number.NaN) / (int(size).fixed ?? Number.NaN));
  if (kernel.every(Number.isInteger)) return x.op("AveragePool", { kernel_shape: kernel, strides: kernel });
  // Windows differ in size, so each dimension is multiplied by a matrix of their shares.
  return sizes.reduce<Value>((y, size, i) => {
    const [taps, places] = [range(inputs[i]).unsqueeze(1), range(size)];
    const [start, end] = [places.mul(inputs[i]).div(size), places.add(1).mul(inputs[i]).add(size).sub(1).div(size)];
    const shares = float(taps.op("GreaterOrEqual", start).op("And", taps.op("Less", end))).div(end.sub(start));
    const last = dimsFrom(0, x.ndim)
      .with(2 + i, x.ndim - 1)
      .with(-1, 2 + i);
    return y.permute(last).op("MatMul", shares).permute(last);
  }, x);
}
