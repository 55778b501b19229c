import { type Shape, sizeOf } from "@kindling/graph";
import type { Device } from "../core/devices.ts";
import type { DType, TensorData } from "../core/dtype.ts";
import { formatShape } from "../core/errors.ts";
import { scope } from "../core/scope.ts";
import { Tensor } from "../core/tensor.ts";
import { tensor } from "../host/upload.ts";
import { checkOptions } from "../options/check.ts";
import * as is from "../options/is.ts";
import { getRandomState, setRandomState } from "../random/generator.ts";
import { grad } from "./functional.ts";
import { enableGrad } from "./modes.ts";

export interface GradcheckOptions {
  /** How far each element is moved, times its magnitude if that is above 1. By default 1/256. */
  readonly eps?: number;
  /** By default 0.001. */
  readonly atol?: number;
  /** By default 0.005. */
  readonly rtol?: number;
}

type Checked = (...inputs: Tensor[]) => Tensor | readonly Tensor[];

/** An input on the host, from where every evaluation starts. */
interface Sample {
  readonly data: TensorData;
  readonly shape: Shape;
  readonly dtype: DType;
  readonly device: Device;
  readonly requiresGrad: boolean;
}

/** One element of a float32 output, and its gradient for each checked input; null stands for zeros. */
interface JacobianRow {
  readonly name: string;
  readonly gradients: readonly (TensorData | null)[];
}

/** The error of a float32 result, relative to its size, that a difference must allow for: a few roundings. */
const ROUNDING = 2 ** -21;
const MAX_JACOBIAN_SIZE = 2 ** 24;

/**
 * Compares every derivative that autograd gives for `fn` with central differences, and rejects with the first that
 * disagrees. It checks the inputs that require a gradient or, if none does, all that are float32. It allows for
 * float32 rounding and for kinks near an input, and `fn` gets the same random numbers each time. Keep inputs small:
 * `fn` runs twice for each element.
 */
export async function gradcheck(fn: Checked, inputs: readonly Tensor[], options: GradcheckOptions = {}): Promise<true> {
  const { eps, atol, rtol } = checkOptions("gradcheck", options, {
    eps: is.positive.default(2 ** -8),
    atol: is.nonNegative.default(1e-3),
    rtol: is.nonNegative.default(5e-3),
  });
  const repeatable = withSameRandomNumbers(fn);
  const samples = await sample(inputs);
  const rows = await jacobian(repeatable, samples);
  const centre = await evaluate(repeatable, samples);

  for (const [column, checked] of samples.filter(({ requiresGrad }) => requiresGrad).entries()) {
    for (const [element, value] of Array.from(checked.data).entries()) {
      const step = eps * Math.max(1, Math.abs(value));
      const points = [Math.fround(value - step), value, Math.fround(value + step)];
      const at = (moved: number): Promise<number[]> =>
        evaluate(
          repeatable,
          samples.with(samples.indexOf(checked), { ...checked, data: checked.data.with(element, moved) }),
        );
      const [below, above] = [await at(points[0]), await at(points[2])];
      rows.forEach(({ name, gradients }, row) => {
        const analytic = gradients[column]?.[element] ?? 0;
        const { central, low, high } = differences(points, [below[row], centre[row], above[row]]);
        const tolerance = atol + rtol * Math.abs(central);
        if (Number.isFinite(central) && analytic >= low - tolerance && analytic <= high + tolerance) return;
        throw new Error(
          `gradcheck: the derivative of ${name} by input ${samples.indexOf(checked)} at ` +
            `${coordinatesIn(checked.shape, element)}, which is ${brief(value)}, is ${brief(analytic)} by autograd, ` +
            `but ${brief(central)} by central differences with a step of ${brief(step)}`,
        );
      });
    }
  }
  return true;
}

/** The slope through three points, and the range where the true one lies: between the slopes on the two sides. */
function differences([x0, x1, x2]: number[], [y0, y1, y2]: number[]): { central: number; low: number; high: number } {
  const [left, right] = [(y1 - y0) / (x1 - x0), (y2 - y1) / (x2 - x1)];
  const noise = (ROUNDING * Math.abs(y1)) / (x2 - x0);
  return { central: (y2 - y0) / (x2 - x0), low: Math.min(left, right) - noise, high: Math.max(left, right) + noise };
}

function withSameRandomNumbers(fn: Checked): Checked {
  const state = getRandomState();
  return (...inputs: Tensor[]): ReturnType<Checked> => {
    setRandomState(state);
    return enableGrad(() => fn(...inputs));
  };
}

function sample(inputs: readonly Tensor[]): Promise<Sample[]> {
  if (!Array.isArray(inputs) || !inputs.every((input) => input instanceof Tensor)) {
    throw new TypeError("gradcheck: inputs must be a list of tensors");
  }
  if (!inputs.some(isFloat)) throw new TypeError("gradcheck: no input is float32, so there is nothing to check");
  const isChecked = inputs.some((input) => input.requiresGrad)
    ? (input: Tensor): boolean => input.requiresGrad
    : isFloat;
  return Promise.all(
    inputs.map(async (input) => {
      const { shape, dtype, device } = input;
      return { shape, dtype, device, requiresGrad: isChecked(input), data: await input.data() };
    }),
  );
}

function isFloat({ dtype }: Tensor): boolean {
  return dtype === "float32";
}

function call(fn: Checked, samples: readonly Sample[]): { inputs: Tensor[]; outputs: Tensor[] } {
  const inputs = samples.map(({ data, ...options }) => tensor(data, options));
  const outputs = [fn(...inputs)].flat();
  if (outputs.every((output) => output instanceof Tensor) && outputs.some(isFloat)) return { inputs, outputs };
  throw new TypeError("gradcheck: the function must return a float32 tensor, or a list of tensors with one");
}

/** The elements of all the float32 outputs. */
async function evaluate(fn: Checked, samples: readonly Sample[]): Promise<number[]> {
  const reads = scope(() => call(fn, samples).outputs.flatMap((output) => (isFloat(output) ? [output.data()] : [])));
  return (await Promise.all(reads)).flatMap((data) => Array.from(data));
}

function jacobian(fn: Checked, samples: readonly Sample[]): Promise<JacobianRow[]> {
  const rows = scope(() => {
    const { inputs, outputs } = call(fn, samples);
    const variables = inputs.filter(({ requiresGrad }) => requiresGrad);
    const size = countElements(variables) * countElements(outputs.filter(isFloat));
    if (size > MAX_JACOBIAN_SIZE) {
      throw new RangeError(`gradcheck: ${size} derivatives are over the limit of ${MAX_JACOBIAN_SIZE}. Use less data.`);
    }
    return outputs.flatMap((output, position) =>
      Array.from({ length: isFloat(output) ? output.numel() : 0 }, async (_, element) => ({
        name: `output ${position} at ${coordinatesIn(output.shape, element)}`,
        gradients: await Promise.all(output.requiresGrad ? gradientsOf(output, element, variables) : []),
      })),
    );
  });
  return Promise.all(rows);
}

function gradientsOf(output: Tensor, element: number, variables: readonly Tensor[]): (Promise<TensorData> | null)[] {
  return scope(() => {
    const { shape, device } = output;
    const gradOutputs = tensor(new Float32Array(sizeOf(shape)).fill(1, element, element + 1), { shape, device });
    const gradients = grad(output, variables, { gradOutputs, retainGraph: true, allowUnused: true });
    return gradients.map((gradient) => gradient?.data() ?? null);
  });
}

function countElements(tensors: readonly Tensor[]): number {
  return tensors.reduce((sum, item) => sum + item.numel(), 0);
}

function coordinatesIn(shape: Shape, element: number): string {
  return formatShape(shape.map((size, dim) => Math.floor(element / sizeOf(shape.slice(dim + 1))) % size));
}

function brief(value: number): number {
  return Number(value.toPrecision(5));
}
