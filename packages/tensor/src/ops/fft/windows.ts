import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import type { Tensor } from "../../core/tensor.ts";
import { Formula, linearIndex } from "../../primitives/map.ts";
import { blank, type CreationOptions, checkedCount, computed, creationOptions } from "../create/options.ts";
import { op, tensorType } from "../op.ts";
import { FFT_OP } from "./transforms.ts";

const WINDOW = {
  args: [t.int.arg("length")],
  options: { periodic: t.boolean.default(true), ...creationOptions },
  returns: tensorType,
  meta: FFT_OP,
} as const;

/** Hann's window. A periodic one is for `stft`; the other is symmetric. */
export const hannWindow = op("fft.hannWindow", WINDOW).implement((length, options) =>
  sumOfCosines(length, [0.5, -0.5, 0], options),
);

/** Hamming's window. */
export const hammingWindow = op("fft.hammingWindow", WINDOW).implement((length, options) =>
  sumOfCosines(length, [0.54, -0.46, 0], options),
);

/** Blackman's window. */
export const blackmanWindow = op("fft.blackmanWindow", WINDOW).implement((length, options) =>
  sumOfCosines(length, [0.42, -0.5, 0.08], options),
);

const cosines = new Formula((index: Expr, step: Expr, constant: Expr, first: Expr, second: Expr): Expr => {
  const angle = index.cast("f32").mul(step);
  return angle.add(angle).cos().fma(second, angle.cos().fma(first, constant));
});

function sumOfCosines(length: number, weights: number[], options: CreationOptions & { periodic: boolean }): Tensor {
  const target = blank([checkedCount(length, "length")], options);
  const step = (2 * Math.PI) / (options.periodic ? length : length - 1);
  return computed(target, cosines, [linearIndex(target.shape), ...(length === 1 ? [0, 1, 0, 0] : [step, ...weights])]);
}
