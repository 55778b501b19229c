import { dimsFrom, float, int, list, type Operand, range, type Size, type Value, wide } from "../graph/value.ts";
import { listOf, type Rows } from "./row.ts";
import { adaptiveMean } from "./windows.ts";

interface Options {
  readonly size: Size | readonly Size[] | null;
  readonly scaleFactor: number | readonly number[] | null;
  readonly mode: string;
  readonly alignCorners: boolean;
}

/** One spatial dimension. Its `factor` is null where the output's size was given. */
interface Resize {
  readonly axis: number;
  readonly input: Value;
  readonly output: Value;
  readonly factor: number | null;
}

/** The parameter of the cubic kernel that PyTorch uses. */
const SHARPNESS = -0.75;

const FILTERS: Readonly<Record<string, string>> = { nearest: "nearest", bicubic: "cubic" };

export const RESIZE: Rows = {
  gridSample: (x: Value, grid: Value, { mode, paddingMode, alignCorners }: Options & { paddingMode: string }) =>
    x.op("GridSample", grid, {
      mode: FILTERS[mode] ?? "linear",
      padding_mode: paddingMode,
      align_corners: alignCorners,
    }),
  affineGrid(theta: Value, [, , ...sizes]: readonly Size[], { alignCorners }: Options) {
    const rank = sizes.length;
    const column = (at: number): Value => theta.gather(int(at), 2).unsqueeze(...dimsFrom(1, rank + 1));
    return sizes.reduce<Value>((grid, size, dim) => {
      const centres = float(range(size).mul(2).add(1).sub(size)).div(alignCorners ? int(size).sub(1).max(1) : size);
      return grid.add(centres.unsqueeze(...dimsFrom(1, rank + 1 - dim)).mul(column(rank - 1 - dim)));
    }, column(rank));
  },
  interpolate(x: Operand, { size, scaleFactor, mode, alignCorners }: Options) {
    const resizes = dimsFrom(2, x.ndim).map((axis): Resize => {
      const input = int(x.size(axis));
      if (size !== null) return { axis, input, output: int(listOf(size, x.ndim)[axis - 2]), factor: null };
      const factor = +listOf(scaleFactor ?? [], x.ndim)[axis - 2];
      return {
        axis,
        input,
        factor,
        output: Number.isInteger(factor) ? input.mul(factor) : int(wide(input).mul(factor)),
      };
    });
    const outputs = resizes.map(({ output }) => output);
    if (mode === "area")
      return adaptiveMean(
        x,
        outputs.map((output) => output.fixed ?? output),
      );
    const isWhole = resizes.every(({ factor }) => Number.isInteger(factor));
    const isNearest = mode.startsWith("nearest");
    // `Resize` rounds a fraction otherwise, which would pick other pixels, or give another size.
    if (isNearest && !isWhole) return resizes.reduce<Value>((y, each) => nearest(y, each, mode !== "nearest"), x);
    if (!isWhole && size === null && !alignCorners) {
      return resizes.reduce<Value>((y, each) => blended(y, x.ndim, each, mode === "bicubic"), x);
    }
    const attributes: Record<string, string | number> = isNearest
      ? { mode: "nearest", nearest_mode: "floor", coordinate_transformation_mode: "asymmetric" }
      : {
          mode: FILTERS[mode] ?? "linear",
          cubic_coeff_a: SHARPNESS,
          coordinate_transformation_mode: alignCorners ? "align_corners" : "half_pixel",
        };
    if (!isWhole) return x.op("Resize", null, null, [...x.shape.slice(0, 2), ...outputs], attributes);
    return x.op("Resize", null, list([1, 1, ...resizes.map(({ factor }) => factor as number)], "float32"), attributes);
  },
};

function nearest(x: Value, { axis, input, output, factor }: Resize, isExact: boolean): Value {
  const places = range(output);
  const step = factor === null ? float(input).div(output) : float(1 / factor);
  const rounded = int(
    float(places)
      .add(isExact ? 0.5 : 0)
      .mul(step),
  ).min(input.sub(1));
  const repeatsEvenly = output.op("Mod", input).op("Equal", 0);
  return x.gather(factor === null ? places.mul(input).div(output).where(repeatsEvenly, rounded) : rounded, axis);
}

function blended(x: Value, rank: number, { axis, input, output, factor }: Resize, isCubic: boolean): Value {
  const places = wide(range(output));
  const scaled = places
    .add(0.5)
    .mul(1 / (factor as number))
    .sub(0.5);
  const position = isCubic ? scaled : places.where(output.op("Equal", input), scaled);
  // No position is below -1, so this rounds down.
  const below = int(position.add(1)).sub(1);
  const terms = (isCubic ? [-1, 0, 1, 2] : [0, 1]).map((offset) => {
    const tap = below.add(offset);
    const distance = float(wide(tap).sub(position)).op("Abs");
    const weight = isCubic ? cubic(distance, offset === 0 || offset === 1) : float(1).sub(distance);
    return x.gather(tap.max(0).min(input.sub(1)), axis).mul(weight.unsqueeze(...dimsFrom(1, rank - axis)));
  });
  return terms.reduce((sum, term) => sum.add(term));
}

function cubic(distance: Value, isNear: boolean): Value {
  if (isNear)
    return distance
      .mul(SHARPNESS + 2)
      .sub(SHARPNESS + 3)
      .mul(distance)
      .mul(distance)
      .add(1);
  return distance.sub(1).mul(distance.sub(2)).mul(distance.sub(2)).mul(SHARPNESS);
}
