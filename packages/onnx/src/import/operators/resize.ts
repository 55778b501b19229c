import { gridSample, interpolate, type Tensor, tensor, where } from "@kindling/tensor";
import { isFloat, resolveDim, show } from "@kindling/tensor/internal";
import type { Node } from "../node.ts";
import { along, type Operators, operator, range } from "./operator.ts";

/** One dimension of a resize. `start` and `end` are the region of interest, as fractions. */
interface Axis {
  readonly dim: number;
  readonly input: number;
  readonly output: number;
  readonly scale: number;
  readonly start: number;
  readonly end: number;
}

interface Filter {
  readonly mode: "nearest" | "linear" | "cubic";
  readonly transform: keyof typeof TRANSFORMS;
  readonly rounding: keyof typeof ROUNDINGS;
  readonly sharpness: number;
  readonly antialias: boolean;
  readonly excludesOutside: boolean;
  readonly outside: number;
}

const MAX_TERMS = 2 ** 22;

const centred = (at: number, { scale }: Axis): number => (at + 0.5) / scale - 0.5;

/** Where in the input a place in the output lies. */
const TRANSFORMS = {
  half_pixel: centred,
  half_pixel_symmetric: (at, axis) => (axis.input - axis.output / axis.scale) / 2 + centred(at, axis),
  pytorch_half_pixel: (at, axis) => (axis.output > 1 ? centred(at, axis) : 0),
  align_corners: (at, { input, output }) => (output > 1 ? (at * (input - 1)) / (output - 1) : 0),
  asymmetric: (at, { scale }) => at / scale,
  tf_half_pixel_for_nn: (at, { scale }) => (at + 0.5) / scale,
  tf_crop_and_resize: (at, { input, output, start, end }) =>
    (input - 1) * (start + (end - start) * (output > 1 ? at / (output - 1) : 0.5)),
} satisfies Record<string, (at: number, axis: Axis) => number>;

const ROUNDINGS = {
  round_prefer_floor: (at: number): number => Math.ceil(at - 0.5),
  round_prefer_ceil: Math.round,
  floor: Math.floor,
  ceil: Math.ceil,
};

function filterOf(node: Node): Filter {
  if (node.opset < 11) throw new Error("before opset 11");
  return {
    mode: node.choice("mode", "nearest", "linear", "cubic"),
    transform: node.choice("coordinate_transformation_mode", ...(Object.keys(TRANSFORMS) as Filter["transform"][])),
    rounding: node.choice("nearest_mode", ...(Object.keys(ROUNDINGS) as Filter["rounding"][])),
    sharpness: node.float("cubic_coeff_a", -0.75),
    antialias: node.flag("antialias"),
    excludesOutside: node.flag("exclude_outside"),
    outside: node.float("extrapolation_value", 0),
  };
}

function weightAt(distance: number, { mode, sharpness: a }: Filter): number {
  if (mode === "linear") return Math.max(1 - distance, 0);
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance ** 2 + 1;
  return distance < 2 ? a * (distance - 1) * (distance - 2) ** 2 : 0;
}

/** Each place of the output is a weighted sum of a few places of the input. */
function resample(x: Tensor, axis: Axis, filter: Filter): Tensor {
  const { dim, input, output, scale } = axis;
  const { device } = x;
  const stretch = filter.antialias ? Math.min(scale, 1) : 1;
  const radius = filter.mode === "nearest" ? 1 : Math.ceil((filter.mode === "linear" ? 1 : 2) / stretch);
  if (!(output * radius <= MAX_TERMS)) throw new RangeError(`cannot resize ${input} elements to ${output}`);
  const places = range(0, output).map((at) => TRANSFORMS[filter.transform](at, axis));
  const take = (indices: number[]): Tensor =>
    x.indexSelect(
      dim,
      tensor(
        indices.map((index) => Math.min(Math.max(index, 0), input - 1)),
        { dtype: "int32", device },
      ),
    );
  const blend = (): Tensor => {
    const neighbours = places.map((place) => range(Math.floor(place) + 1 - radius, Math.floor(place) + 1 + radius));
    const weights = neighbours.flatMap((indices, at) => {
      const counts = (index: number): boolean => !filter.excludesOutside || (index >= 0 && index < input);
      const raw = indices.map((index) =>
        counts(index) ? weightAt(Math.abs(index - places[at]) * stretch, filter) : 0,
      );
      const total = raw.reduce((a, b) => a + b);
      return raw.map((weight) => weight / total);
    });
    const terms = take(neighbours.flat()).mul(tensor(weights, { device }).reshape(along(dim, x.ndim)));
    return terms.unflatten(dim, [output, 2 * radius]).sum(dim + 1);
  };
  // In float32, as ONNX Runtime has it, since at a boundary between two pixels the last bit decides.
  const result =
    filter.mode === "nearest" ? take(places.map((place) => ROUNDINGS[filter.rounding](Math.fround(place)))) : blend();
  if (filter.transform !== "tf_crop_and_resize") return result;
  const isInside = tensor(
    places.map((place) => place >= 0 && place <= input - 1),
    { device },
  );
  return where(isInside.reshape(along(dim, x.ndim)), result, filter.outside);
}

/** The options with which `interpolate` gives the same, if there are any. It is faster, and exports at any size. */
function asInterpolation(axes: readonly Axis[], filter: Filter): NonNullable<Parameters<typeof interpolate>[1]> | null {
  const { mode, transform, rounding } = filter;
  const spatial = axes.slice(2);
  if (spatial.length === 0 || axes.slice(0, 2).some(({ scale }) => scale !== 1) || filter.antialias) return null;
  if (mode === "nearest") {
    const repeats =
      transform === "asymmetric" ? rounding === "floor" : /half_pixel$/.test(transform) && /^round/.test(rounding);
    return repeats && spatial.every(({ scale }) => Number.isInteger(scale)) ? { mode } : null;
  }
  const isCentred =
    transform === "half_pixel" || (transform === "pytorch_half_pixel" && spatial.every(({ output }) => output > 1));
  if (filter.excludesOutside || !(isCentred || transform === "align_corners")) return null;
  const isBicubic = filter.sharpness === -0.75 && spatial.length === 2;
  const name =
    mode === "cubic" ? isBicubic && "bicubic" : (["linear", "bilinear", "trilinear"] as const)[spatial.length - 1];
  return name ? { mode: name, alignCorners: !isCentred } : null;
}

/** Whether `interpolate` makes the same of the scale. It may copy a dimension whose size does not change. */
function scalesAlike({ input, output, scale }: Axis): boolean {
  return Math.floor(input * scale) === output && (output !== input || scale === 1);
}

export const RESIZE: Operators = {
  GridSample: operator(["tensor", "tensor"], (node) => {
    const [linear, cubic] = node.opset < 20 ? ["bilinear", "bicubic"] : ["linear", "cubic"];
    const filter = node.choice("mode", linear, cubic, "nearest");
    const options = {
      mode: filter === linear ? "bilinear" : filter === cubic ? "bicubic" : "nearest",
      paddingMode: node.choice("padding_mode", "zeros", "border", "reflection"),
      alignCorners: node.flag("align_corners"),
    } as const;
    return (x, grid) => gridSample(x, grid, options);
  }),
  Resize: operator(["tensor", "numbers?", "numbers?", "numbers?"], (node) => {
    const [filter, listed] = [filterOf(node), node.ints("axes", null)];
    const policy = node.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller");
    return (x, region = [], scales = [], sizes = []) => {
      const dims = listed?.map((axis) => resolveDim(axis, x.ndim)) ?? range(0, x.ndim);
      if (scales.length + sizes.length !== dims.length || scales.length * sizes.length !== 0) {
        throw new Error(`it needs either a scale or a size for each of the axes ${show(dims)}`);
      }
      if (filter.mode !== "nearest" && !isFloat(x.dtype)) throw new Error(`it cannot blend elements of ${x.dtype}`);
      const ratios = sizes.map((size, i) => size / x.size(dims[i]));
      const common =
        policy === "stretch" || scales.length > 0 ? null : Math[policy === "not_larger" ? "min" : "max"](...ratios);
      const axes = x.shape.map((input, dim): Axis => {
        const i = dims.indexOf(dim);
        if (i < 0) return { dim, input, output: input, scale: 1, start: 0, end: 1 };
        const scale = common ?? scales[i] ?? ratios[i];
        const output = common ? Math.round(common * input) : (sizes[i] ?? Math.floor(Math.fround(scale * input)));
        return { dim, input, output, scale, start: region[i] ?? 0, end: region[dims.length + i] ?? 1 };
      });
      const options = isFloat(x.dtype) && !common ? asInterpolation(axes, filter) : null;
      const spatial = axes.slice(2);
      if (options && sizes.length > 0) return interpolate(x, { ...options, size: spatial.map(({ output }) => output) });
      if (options && spatial.every(scalesAlike)) {
        return interpolate(x, { ...options, scaleFactor: spatial.map(({ scale }) => scale) });
      }
      const crops = filter.transform === "tf_crop_and_resize";
      const changed = axes.filter(({ scale, start, end }) => scale !== 1 || (crops && (start !== 0 || end !== 1)));
      return changed.reduce((source, axis) => resample(source, axis, filter), x);
    };
  }),
};
