import { arange, cat, full, pad, type Shape, type Tensor } from "@kindling/tensor";
import { broadcastShapes, resolveDim, show, sizeOf } from "@kindling/tensor/internal";
import { readTensor } from "../../format/tensors.ts";
import { elementType } from "../element-types.ts";
import { areKnown, deviceType, Known, typeOf, type Value } from "../known.ts";
import type { Node } from "../node.ts";
import { type Operator, type Operators, operator, range } from "./operator.ts";

const INT32_MAX = 2 ** 31 - 1;
const PAD_MODES = { constant: "constant", reflect: "reflect", edge: "replicate", wrap: "circular" } as const;

/** What may be as large as the data is made on the device, unless the host needs it. */
function placed(node: Node, x: Value): Value {
  return node.isRead ? x : node.tensor(x);
}

function slice(x: Value, dim: number, start: number, end: number, step: number): Value {
  if (step === 0) throw new RangeError("a step is 0");
  const [first, last, stride] = [start, end, step].map((each) => Math.min(Math.max(each, -INT32_MAX), INT32_MAX));
  // Backwards from before the start, ONNX takes the first element, where Python takes none.
  const from = step < 0 && first < -x.shape[dim] ? 0 : first;
  return x.slice(dim, from, last === Math.sign(step) * INT32_MAX ? null : last, stride);
}

function splitSizes(length: number, count: number, mayBeUneven: boolean): number[] {
  const size = Math.ceil(length / count);
  if (!mayBeUneven && size * count !== length) throw new Error(`${length} elements do not make ${count} equal parts`);
  return range(0, count).map((i) => Math.max(Math.min(size, length - i * size), 0));
}

/** From ONNX's order, all the starts and then all the ends, to that of `pad`. */
export function padWidths(pads: readonly number[]): number[] {
  const rank = pads.length / 2;
  return range(0, rank)
    .reverse()
    .flatMap((dim) => [pads[dim], pads[rank + dim]]);
}

/** Moves blocks between the channels and the two dimensions of an image. */
function blocks(rearrange: (x: Tensor, size: number, isChannelFirst: boolean) => Tensor): Operator {
  return operator(["tensor"], (node) => {
    const [size, mode] = [node.int("blocksize"), node.choice("mode", "DCR", "CRD")];
    return (x) => rearrange(x, size, mode === "CRD");
  });
}

function listOf(numbers: Shape): Known {
  return new Known("int32", [numbers.length], (i) => numbers[i]);
}

export const SHAPES: Operators = {
  Shape: operator(["outline"], (node) => {
    const [start, end] = [node.int("start", 0), node.int("end", Infinity)];
    return (x) => listOf(x.shape.slice(start, end));
  }),
  Size: operator(["outline"], () => (x) => listOf([sizeOf(x.shape)]).reshape([])),
  Identity: operator(["value"], () => (x) => x),
  // The branches have run as nodes of their own, and only one has given its values.
  If: operator(
    ["numbers", "value*"],
    () =>
      ([isSet], ...both) =>
        isSet ? both.slice(0, both.length / 2) : both.slice(both.length / 2),
    Infinity,
  ),

  ConstantOfShape: operator(["numbers"], (node) => {
    const given = node.constant("value");
    const dtype = given ? elementType(given.dataType).dtype : "float32";
    const [value = 0, ...more] = given ? readTensor(given).data : [];
    if (more.length > 0) throw new Error("with more than one value");
    return (shape) =>
      node.isRead ? new Known(dtype, shape, () => value) : full(shape, value, { dtype, device: node.device });
  }),
  Range: operator(["known", "numbers", "numbers"], (node) => {
    node.choice("stash_type", 1);
    return ({ dtype, data: [start] }, [limit], [step]) => {
      const count = Math.max(Math.ceil((limit - start) / step), 0);
      if (node.isRead) return new Known(dtype, [count], (i) => start + i * step);
      return arange(count > 0 ? limit : start, { start, step, dtype: deviceType(dtype), device: node.device });
    };
  }),
  EyeLike: operator(["outline"], (node) => {
    const [k, code] = [node.int("k", 0), node.int("dtype", null)];
    const dtype = code === null ? null : elementType(code).dtype;
    return (like) => {
      const [rows, columns] = like.shape.map((size) => arange(size, { device: node.device }));
      return rows
        .unsqueeze(1)
        .add(k)
        .eq(columns)
        .to(dtype ?? deviceType(typeOf(like)));
    };
  }),

  Reshape: operator(["value", "numbers"], (node) => {
    const allowsZero = node.flag("allowzero");
    return (x, shape) => x.reshape(shape.map((size, dim) => (size === 0 && !allowsZero ? x.shape[dim] : size)));
  }),
  Flatten: operator(["value"], (node) => {
    const axis = node.int("axis", 1);
    return (x) => {
      const dim = axis === x.ndim ? axis : resolveDim(axis, x.ndim);
      return x.reshape([sizeOf(x.shape.slice(0, dim)), sizeOf(x.shape.slice(dim))]);
    };
  }),
  Squeeze: operator(["value", "numbers?"], () => (x, axes) => {
    const dims = axes?.length ? axes.map((axis) => resolveDim(axis, x.ndim)) : null;
    if (dims?.some((dim) => x.shape[dim] !== 1))
      throw new Error(`axes ${show(axes)} of ${show(x.shape)} are not all 1`);
    return x.reshape(x.shape.filter((size, dim) => (dims ? !dims.includes(dim) : size !== 1)));
  }),
  Unsqueeze: operator(["value", "numbers"], () => (x, axes) => {
    const dims = axes.map((axis) => resolveDim(axis, x.ndim + axes.length)).sort((a, b) => a - b);
    return x.reshape(dims.reduce((shape: Shape, dim) => shape.toSpliced(dim, 0, 1), x.shape));
  }),
  Transpose: operator(["value"], (node) => {
    const order = node.ints("perm", null);
    return (x) => x.permute(order ?? range(0, x.ndim).reverse());
  }),
  Expand: operator(
    ["value", "numbers"],
    (node) => (x, shape) => placed(node, x).expand(broadcastShapes(x.shape, shape)),
  ),
  Tile: operator(["tensor", "numbers"], () => (x, repeats) => x.repeat(repeats)),

  Concat: operator(["value", "value*"], (node) => {
    const axis = node.int("axis");
    return (...parts) => {
      const dim = resolveDim(axis, parts[0].ndim);
      return areKnown(parts)
        ? Known.cat(parts, dim)
        : cat(
            parts.map((part) => node.tensor(part)),
            dim,
          );
    };
  }),
  Split: operator(
    ["value", "numbers?"],
    (node) => {
      const [axis, count] = [node.int("axis", 0), node.choice("num_outputs", node.outputs.length)];
      return (x, given) => {
        const dim = resolveDim(axis, x.ndim);
        const sizes = given?.length ? given : splitSizes(x.shape[dim], count, node.opset >= 18);
        const ends = sizes.map((_, i) => sizes.slice(0, i + 1).reduce((a, b) => a + b));
        if (sizes.length !== count || ends.at(-1) !== x.shape[dim]) {
          throw new Error(`sizes ${show(sizes)} do not cut ${x.shape[dim]} elements into ${count} parts`);
        }
        return x instanceof Known ? ends.map((end, i) => x.slice(dim, end - sizes[i], end, 1)) : x.split(sizes, dim);
      };
    },
    Infinity,
  ),
  Slice: operator(
    ["value", "numbers", "numbers", "numbers?", "numbers?"],
    () => (x, starts, ends, axes, steps) =>
      starts.reduce(
        (part, start, i) => slice(part, resolveDim(axes ? axes[i] : i, x.ndim), start, ends[i], steps?.[i] ?? 1),
        x,
      ),
  ),
  Pad: operator(["tensor", "numbers", "numbers?", "numbers?"], (node) => {
    const mode = PAD_MODES[node.choice("mode", "constant", "reflect", "edge", "wrap")];
    return (x, pads, [value = 0] = [], axes = range(0, x.ndim)) => {
      if (pads.length !== 2 * axes.length) throw new Error(`pads ${show(pads)} are not two for each axis`);
      const places = range(0, x.ndim).map((dim) => axes.findIndex((axis) => resolveDim(axis, x.ndim) === dim));
      const all = [0, axes.length].flatMap((side) => places.map((place) => (place < 0 ? 0 : pads[side + place])));
      if (all.every((width) => width >= 0)) return pad(x, padWidths(all), mode === "constant" ? { value } : { mode });
      const [crops, growth] = [Math.min, Math.max].map((pick) => padWidths(all.map((width) => pick(width, 0))));
      // An edge never shows what is cropped, while a crop may reach into the constant at the other end.
      return mode === "constant" ? pad(pad(x, growth, { value }), crops) : pad(pad(x, crops), growth, { mode });
    };
  }),
  Trilu: operator(["tensor", "numbers?"], (node) => {
    const isUpper = node.flag("upper", true);
    return (x, [k] = [0]) => (isUpper ? x.triu(k) : x.tril(k));
  }),

  DepthToSpace: blocks((x, size, isChannelFirst) => {
    const [batch, channels, height, width] = x.shape;
    const depth = channels / size ** 2;
    const spread = isChannelFirst
      ? x.unflatten(1, [depth, size, size]).permute([0, 1, 4, 2, 5, 3])
      : x.unflatten(1, [size, size, depth]).permute([0, 3, 4, 1, 5, 2]);
    return spread.reshape([batch, depth, height * size, width * size]);
  }),
  SpaceToDepth: blocks((x, size, isChannelFirst) => {
    const cut = x.unflatten(3, [-1, size]).unflatten(2, [-1, size]);
    return cut.permute(isChannelFirst ? [0, 1, 3, 5, 2, 4] : [0, 3, 5, 1, 2, 4]).flatten(1, 3);
  }),
};
