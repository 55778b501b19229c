import {
  arange,
  avgPool1d,
  avgPool2d,
  avgPool3d,
  conv1d,
  conv2d,
  conv3d,
  convTranspose2d,
  convTranspose3d,
  maxPool1d,
  maxPool2d,
  maxPool3d,
  ones,
  pad,
  type Shape,
  type Tensor,
} from "@kindling/tensor";
import { isFloat, sameNumbers, show, sizeOf } from "@kindling/tensor/internal";
import type { Node } from "../node.ts";
import { along, type Operator, type Operators, operator, range } from "./operator.ts";
import { padWidths } from "./shapes.ts";

/** How a window moves over each spatial dimension. */
interface Windows {
  readonly kernel: Shape;
  readonly stride: number[];
  readonly dilation: number[];
  /** How far a dilated window reaches. */
  readonly spans: number[];
  /** All the starts, and then all the ends. */
  readonly pads: number[];
  /** Each dimension's padding, if it is the same at both ends whatever the input's size. */
  readonly padding: number[] | null;
}

/** For an input, a kernel, and optionally the total padding of each dimension. */
type WindowsFor = (
  x: Tensor,
  kernel?: Shape,
  totals?: (windows: Windows, isSame: boolean) => number[] | null,
) => Windows;

function windowsOf(node: Node, isPool = false): WindowsFor {
  const mode = node.choice("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER");
  const declared = isPool ? node.ints("kernel_shape") : node.ints("kernel_shape", null);
  const [strides, dilations, given] = ["strides", "dilations", "pads"].map((name) => node.ints(name, null));
  if (declared && declared.length > 3) throw new Error(`in ${declared.length} dimensions`);
  if (mode !== "NOTSET" && given?.some(Boolean)) throw new Error("with both pads and auto_pad");
  return (x, kernel = declared ?? [], totalsOf) => {
    const rank = kernel.length;
    const [stride, dilation] = [strides, dilations].map((list) => list ?? kernel.map(() => 1));
    const pads = given ?? [...kernel, ...kernel].fill(0);
    const lengths = [x.ndim - 2, stride.length, dilation.length, pads.length / 2];
    if (rank < 1 || rank > 3 || lengths.some((length) => length !== rank) || !sameNumbers(declared ?? kernel, kernel)) {
      throw new Error(`its attributes do not fit an input of shape ${show(x.shape)} and a kernel of ${show(kernel)}`);
    }
    const spans = kernel.map((size, i) => (size - 1) * dilation[i] + 1);
    const padding = sameNumbers(pads.slice(0, rank), pads.slice(rank)) ? pads.slice(rank) : null;
    const explicit = { kernel, stride, dilation, spans, pads, padding };
    const isSame = mode.startsWith("SAME");
    const keepingSize = (size: number, i: number): number =>
      Math.max((Math.ceil(size / stride[i]) - 1) * stride[i] + spans[i] - size, 0);
    const totals = totalsOf ? totalsOf(explicit, isSame) : isSame ? x.shape.slice(2).map(keepingSize) : null;
    if (!totals) return explicit;
    const starts = totals.map((total) =>
      mode === "SAME_UPPER" ? Math.floor(total / 2) : total - Math.floor(total / 2),
    );
    return { ...explicit, pads: [...starts, ...totals.map((total, i) => total - starts[i])], padding: null };
  };
}

/** The padding with which whole windows give what `ceil_mode` asks for. No window starts after the input. */
function padsForCeiling(x: Tensor, { stride, spans, pads }: Windows): number[] {
  const rank = spans.length;
  const ends = x.shape.slice(2).map((size, i) => {
    const steps = Math.ceil((size + pads[i] + pads[rank + i] - spans[i]) / stride[i]);
    const last = Math.min(steps, Math.floor((size + pads[i] - 1) / stride[i]));
    return Math.max(last * stride[i] + spans[i] - size - pads[i], 0);
  });
  return [...pads.slice(0, rank), ...ends];
}

/** Whether Kindling's pools take this padding as it is. */
function isOrdinary({ padding, kernel }: Windows): boolean {
  return padding?.every((width, i) => 2 * width <= kernel[i]) ?? false;
}

const CONVOLUTIONS = [conv1d, conv2d, conv3d];

function transposed(
  x: Tensor,
  weight: Tensor,
  bias: Tensor | null,
  options: Readonly<Record<string, number[]>>,
  groups: number,
): Tensor {
  if (x.ndim > 3) return (x.ndim === 4 ? convTranspose2d : convTranspose3d)(x, weight, bias, { ...options, groups });
  const inPlane = Object.entries(options).map(([name, [value]]) => [name, [/padding/i.test(name) ? 0 : 1, value]]);
  return transposed(x.unsqueeze(2), weight.unsqueeze(2), bias, Object.fromEntries(inPlane), groups).squeeze(2);
}

function globalPool(reduce: "mean" | "amax"): Operator {
  return operator(["tensor"], () => (x) => (x.ndim > 2 ? x[reduce](range(2, x.ndim), { keepdim: true }) : x));
}

/** Each element's place in the flattened tensor, for which `storage_order` may turn the spatial dimensions round. */
function positionsIn(x: Tensor, isColumnMajor: boolean): Tensor {
  const order = isColumnMajor ? [0, 1, ...range(2, x.ndim).reverse()] : range(0, x.ndim);
  return arange(x.numel(), { device: x.device })
    .reshape(order.map((dim) => x.size(dim)))
    .permute(order);
}

export const WINDOWS: Operators = {
  Conv: operator(["tensor", "tensor", "tensor?"], (node) => {
    const [windowsFor, groups] = [windowsOf(node), node.int("group", 1)];
    return (x, weight, bias) => {
      const { stride, dilation, pads, padding } = windowsFor(x, weight.shape.slice(2));
      const input = padding ? x : pad(x, padWidths(pads));
      return CONVOLUTIONS[x.ndim - 3](input, weight, bias, { stride, dilation, groups, padding: padding ?? 0 });
    };
  }),
  ConvTranspose: operator(["tensor", "tensor", "tensor?"], (node) => {
    const [windowsFor, groups, extra] = [windowsOf(node), node.int("group", 1), node.ints("output_padding", null)];
    const wanted = node.ints("output_shape", null);
    return (x, weight, bias) => {
      const sizes = x.shape.slice(2);
      const outputPadding = extra ?? sizes.map(() => 0);
      const totalsOf = ({ stride, spans }: Windows, isSame: boolean): number[] | null => {
        const outputs = wanted?.slice(-sizes.length) ?? (isSame ? sizes.map((size, i) => size * stride[i]) : null);
        return outputs?.map((output, i) => stride[i] * (sizes[i] - 1) + outputPadding[i] + spans[i] - output) ?? null;
      };
      const { stride, dilation, pads, padding } = windowsFor(x, weight.shape.slice(2), totalsOf);
      if (padding) return transposed(x, weight, bias ?? null, { stride, dilation, padding, outputPadding }, groups);
      // An output that is larger than the windows reach grows at its end.
      const starts = sizes.map((_, i) => -Math.max(pads[i], 0));
      const ends = sizes.map((_, i) => outputPadding[i] - pads[i] - pads[sizes.length + i] - starts[i]);
      const result = pad(transposed(x, weight, null, { stride, dilation }, groups), padWidths([...starts, ...ends]));
      return bias ? result.add(bias.reshape(along(1, x.ndim))) : result;
    };
  }),

  MaxPool: operator(
    ["tensor"],
    (node) => {
      const [windowsFor, ceilMode, isColumnMajor] = [
        windowsOf(node, true),
        node.flag("ceil_mode"),
        node.flag("storage_order"),
      ];
      return (given) => {
        const x = isFloat(given.dtype) ? given : given.to("float32");
        const windows = windowsFor(x);
        const { kernel, stride, dilation, pads, padding } = windows;
        const widths = isOrdinary(windows) ? null : padWidths(ceilMode ? padsForCeiling(x, windows) : pads);
        const options = { stride, dilation, ...(widths ? {} : { padding: padding ?? 0, ceilMode }) };
        const [pool, input] = [
          [maxPool1d, maxPool2d, maxPool3d][x.ndim - 3],
          widths ? pad(x, widths, { value: -Infinity }) : x,
        ];
        if (!node.outputs[1]) return pool(input, kernel, options).to(given.dtype);
        const [values, indices] = pool(input, kernel, { ...options, returnIndices: true });
        const positions = pad(positionsIn(x, isColumnMajor), widths ?? []).flatten(2);
        return [values.to(given.dtype), positions.gather(2, indices.flatten(2)).reshape(values.shape)];
      };
    },
    2,
  ),
  AveragePool: operator(["tensor"], (node) => {
    const [windowsFor, ceilMode, countIncludePad] = [
      windowsOf(node, true),
      node.flag("ceil_mode"),
      node.flag("count_include_pad"),
    ];
    return (x) => {
      const windows = windowsFor(x);
      const { kernel, stride, dilation, pads, padding } = windows;
      if (padding && isOrdinary(windows) && sizeOf(dilation) === 1) {
        return [avgPool1d, avgPool2d, avgPool3d][x.ndim - 3](x, kernel, { stride, padding, ceilMode, countIncludePad });
      }
      const beyond = padWidths(ceilMode ? padsForCeiling(x, windows).map((width, i) => width - pads[i]) : []);
      const box = ones([1, 1, ...kernel], { device: x.device });
      const sums = (planes: Tensor, value: number): Tensor =>
        CONVOLUTIONS[x.ndim - 3](pad(pad(planes, padWidths(pads), { value }), beyond), box, null, { stride, dilation });
      const counts = sums(ones([1, 1, ...x.shape.slice(2)], { device: x.device }), Number(countIncludePad));
      return sums(x.flatten(0, 1).unsqueeze(1), 0).div(counts).squeeze(1).unflatten(0, x.shape.slice(0, 2));
    };
  }),
  GlobalAveragePool: globalPool("mean"),
  GlobalMaxPool: globalPool("amax"),
};
