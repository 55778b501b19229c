import type { ContractionSpec } from "../build/job.ts";
import { denseStrides } from "../build/layout.ts";
import { type Cases, casesFor } from "./case.ts";

/** Channels are counted for each group. */
export interface Convolution {
  readonly batch: number;
  readonly height: number;
  readonly width: number;
  readonly inputs: number;
  readonly outputs: number;
  readonly window: number;
  readonly groups?: number;
  readonly stride?: number;
  readonly dilation?: number;
}

type Axis = "n" | "h" | "w" | "g" | "co" | "kh" | "kw" | "ci";
type Strides = Partial<Record<Axis, number>>;

/** The three passes over padded, channels-last images. `height` and `width` are those of the result of each. */
export function convolutionPasses(convolution: Convolution): Record<string, ContractionSpec> {
  const { batch, height, width, inputs, outputs, window, groups = 1, stride = 1, dilation = 1 } = convolution;
  const size = { n: batch, h: height, w: width, g: groups, co: outputs, kh: window, kw: window, ci: inputs };
  const dense = (...axes: Axis[]): Strides => {
    const strides = denseStrides(axes.map((axis) => size[axis]));
    return Object.fromEntries(axes.map((axis, i) => [axis, strides[i]]));
  };
  const windows = (channel: Axis, step: number, tap: number): Strides => {
    const padded = (length: number): number => (length - 1) * step + (window - 1) * dilation + 1;
    const [n, row, pixel, g] = denseStrides([batch, padded(height), padded(width), groups, size[channel]]);
    return { n, h: row * step, w: pixel * step, kh: row * tap, kw: pixel * tap, g, [channel]: 1 };
  };
  const contraction = (kept: Axis[], depth: Axis[], left: Strides, right: Strides): ContractionSpec => {
    const axes = [...kept, ...depth];
    return {
      sizes: axes.map((axis) => size[axis]),
      over: depth.map((_, i) => kept.length + i),
      left: { strides: axes.map((axis) => left[axis] ?? 0) },
      right: { strides: axes.map((axis) => right[axis] ?? 0) },
    };
  };
  const [image, gradient] = [windows("ci", stride, dilation), dense("n", "h", "w", "g", "co")];
  const [packed, weight] = [dense("kh", "kw", "ci", "g", "co"), dense("g", "co", "ci", "kh", "kw")];
  const weightGradient = contraction(["g", "kh", "kw", "ci", "co"], ["n", "h", "w"], image, gradient);
  return {
    forward: contraction(["n", "h", "w", "g", "co"], ["kh", "kw", "ci"], image, packed),
    "forward with weights as stored": contraction(["n", "h", "w", "g", "co"], ["kh", "kw", "ci"], image, weight),
    "weight gradient": weightGradient,
    "weight gradient in parts": { ...weightGradient, parts: 2 },
    "input gradient": contraction(["n", "h", "w", "g", "ci"], ["kh", "kw", "co"], windows("co", 1, -dilation), weight),
  };
}

const PLAIN: Convolution = { batch: 3, height: 6, width: 7, inputs: 8, outputs: 16, window: 3 };

const CONVOLUTIONS: Record<string, Convolution> = {
  "3x3": PLAIN,
  "odd channels, strided and dilated": { ...PLAIN, inputs: 3, outputs: 5, stride: 2, dilation: 2 },
  "one input channel": { ...PLAIN, inputs: 1, outputs: 6, window: 5 },
  "strided 1x1": { ...PLAIN, window: 1, stride: 2 },
  grouped: { ...PLAIN, inputs: 4, outputs: 6, groups: 3 },
  depthwise: { ...PLAIN, inputs: 1, outputs: 1, groups: 10 },
  large: { batch: 5, height: 14, width: 14, inputs: 32, outputs: 36, window: 3 },
};

export const CONVOLUTION_CASES: Cases = Object.assign(
  {
    "a bias, and a channels-first output": (job) =>
      job.contract(convolutionPasses(PLAIN).forward, (body) =>
        body.rowOutput(body.product().add(body.input({ order: [4] })), { order: [0, 3, 4, 1, 2] }),
      ),
  } satisfies Cases,
  ...Object.entries(CONVOLUTIONS).map(([name, convolution]) =>
    casesFor(convolutionPasses(convolution), (job, spec) => job.contract(spec), `${name}: `),
  ),
);
