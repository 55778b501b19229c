import { conv2d, pad, stack, type Tensor, tensor } from "@kindling/tensor";
import { is, type Option, show, type Type } from "@kindling/tensor/internal";
import { assertSameShape, type MetricDefinition, type Pair } from "./core/definition.ts";
import { Metric } from "./core/metric.ts";
import { times, total } from "./core/numbers.ts";
import { choice, orNull, settingsOf, someOf } from "./core/options.ts";
import { perSample, type Reduced } from "./core/per-sample.ts";
import { stateless } from "./core/stateless.ts";

type ImageReduction = "elementwise_mean" | "sum" | "none";
type DataRange = number | readonly [low: number, high: number];

export interface ImageOptions<R> {
  /** The width of the range of pixel values, such as 1 or 255; or its ends, to which the images are then clamped. */
  readonly dataRange: DataRange;
  /** How the images are combined; `"elementwise_mean"` by default. */
  readonly reduction?: R;
}

export interface PeakSignalNoiseRatioOptions<R> extends ImageOptions<R> {
  /** The base of the logarithm; 10 by default. */
  readonly base?: number;
  /** The dimensions of one image, such as `[1, 2, 3]`. Without it, all pixels make one ratio. */
  readonly dim?: number | readonly number[] | null;
}

export interface StructuralSimilarityOptions<R> extends ImageOptions<R> {
  /** Whether the window is a Gaussian, whose size follows from `sigma`, or flat. True by default. */
  readonly gaussianKernel?: boolean;
  /** 1.5 by default. */
  readonly sigma?: number;
  /** The odd size of a flat window; 11 by default. */
  readonly kernelSize?: number;
  /** 0.01 by default. */
  readonly k1?: number;
  /** 0.03 by default. */
  readonly k2?: number;
}

function imageRules(): { dataRange: Type<DataRange>; reduction: Option<ImageReduction> } {
  const isRange = (range: unknown): boolean =>
    is.either(is.number, is.listOf(is.finite, 2)).accepts(range) && widthOf(range as DataRange) > 0;
  return {
    dataRange: is.that("a number above 0, or [low, high]", isRange),
    reduction: choice("elementwise_mean", "sum", "none"),
  };
}

function widthOf(range: DataRange): number {
  return typeof range === "number" ? range : range[1] - range[0];
}

function clamped(preds: Tensor, target: Tensor, range: DataRange): Tensor[] {
  assertSameShape(preds, target);
  return [preds, target].map((image) =>
    typeof range === "number" ? image : image.clamp({ min: range[0], max: range[1] }),
  );
}

function signalToNoise<Value>(options: unknown): MetricDefinition<Value> {
  const settings = settingsOf(options, {
    ...imageRules(),
    base: is.positive.default(10),
    dim: orNull(is.either(is.integer, someOf(is.integer))),
  });
  const { dataRange, reduction, base, dim } = settings;
  const [scale, logPeak] = [10 / Math.log(base), 2 * Math.log(widthOf(dataRange))];
  const squaredErrors = (givenPreds: Tensor, givenTarget: Tensor): Tensor => {
    const [preds, target] = clamped(givenPreds, givenTarget, dataRange);
    return preds.sub(target).square();
  };
  const common = { higherIsBetter: true, key: `psnr ${JSON.stringify(settings)}` };
  if (dim !== null) {
    const ratios = (preds: Tensor, target: Tensor): Tensor =>
      squaredErrors(preds, target).mean({ dim }).log().sub(logPeak).mul(-scale);
    return { ...perSample(reduction, ratios), ...common };
  }
  if (reduction !== "elementwise_mean") throw new TypeError(`reduction: "${reduction}" needs dim, such as [1, 2, 3]`);
  const meanSquare = perSample<number>("mean", squaredErrors);
  return {
    ...meanSquare,
    ...common,
    finish: (totals) => (scale * (logPeak - Math.log(meanSquare.finish(totals)))) as Value,
  };
}

function structuralSimilarity<Value>(options: unknown): MetricDefinition<Value> {
  const settings = settingsOf(options, {
    ...imageRules(),
    gaussianKernel: is.boolean.default(true),
    sigma: is.positive.default(1.5),
    kernelSize: is.numberThat("an odd number above 0", (size) => size % 2 === 1).default(11),
    k1: is.positive.default(0.01),
    k2: is.positive.default(0.03),
  });
  const { dataRange, reduction, gaussianKernel, sigma, kernelSize, k1, k2 } = settings;
  const radius = gaussianKernel ? Math.floor(3.5 * sigma + 0.5) : (kernelSize - 1) / 2;
  const [c1, c2] = [k1, k2].map((k) => (k * widthOf(dataRange)) ** 2);
  const similarities = (preds: Tensor, target: Tensor): Tensor => {
    const [x, y] = clamped(preds, target, dataRange);
    if (x.ndim !== 4 || Math.min(x.size(2), x.size(3)) <= radius) {
      throw new RangeError(`images must have shape [N, C, H, W] with H and W above ${radius}, not ${show(x.shape)}`);
    }
    const weights = times(2 * radius + 1, (i) => (gaussianKernel ? Math.exp(-(((i - radius) / sigma) ** 2) / 2) : 1));
    const window = tensor(weights, { device: x.device }).div(total(weights));
    const planes = stack([x, y, x.square(), y.square(), x.mul(y)]).reshape([-1, 1, x.size(2), x.size(3)]);
    const padded = pad(
      planes,
      times(4, () => radius),
      { mode: "reflect" },
    );
    const blurred = conv2d(conv2d(padded, window.reshape([1, 1, 1, -1])), window.reshape([1, 1, -1, 1]));
    const [meanX, meanY, meanXX, meanYY, meanXY] = blurred.reshape([5, x.size(0), -1]).unbind();
    const variances = meanXX.sub(meanX.square()).relu().add(meanYY.sub(meanY.square()).relu());
    const luminance = meanX.mul(meanY).mul(2).add(c1).div(meanX.square().add(meanY.square()).add(c1));
    const structure = meanXY.sub(meanX.mul(meanY)).mul(2).add(c2).div(variances.add(c2));
    return luminance.mul(structure).mean({ dim: 1 });
  };
  return { ...perSample(reduction, similarities), higherIsBetter: true, key: `ssim ${JSON.stringify(settings)}` };
}

/** PSNR: the squared range of the pixels over their mean squared error, in decibels. */
export class PeakSignalNoiseRatio<R extends ImageReduction = "elementwise_mean"> extends Metric<Pair, Reduced<R>> {
  constructor(options: PeakSignalNoiseRatioOptions<R>) {
    super("PeakSignalNoiseRatio", () => signalToNoise(options));
  }
}

/** {@link PeakSignalNoiseRatio} of one batch. */
export const peakSignalNoiseRatio = /* @__PURE__ */ stateless(PeakSignalNoiseRatio);

/** SSIM of images of shape [N, C, H, W]. */
export class StructuralSimilarityIndexMeasure<R extends ImageReduction = "elementwise_mean"> extends Metric<
  Pair,
  Reduced<R>
> {
  constructor(options: StructuralSimilarityOptions<R>) {
    super("StructuralSimilarityIndexMeasure", () => structuralSimilarity(options));
  }
}

/** {@link StructuralSimilarityIndexMeasure} of one batch. */
export const structuralSimilarityIndexMeasure = /* @__PURE__ */ stateless(StructuralSimilarityIndexMeasure);
