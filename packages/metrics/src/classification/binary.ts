import type { Pair } from "../core/definition.ts";
import { Metric } from "../core/metric.ts";
import { stateless } from "../core/stateless.ts";
import {
  type BinsOption,
  type CalibrationCurve,
  calibrationCurve,
  calibrationError,
  type NormOption,
} from "./calibration.ts";
import {
  auroc,
  averagePrecision,
  type Curve,
  type MaxFprOption,
  precisionRecallCurve,
  roc,
  type ThresholdsOption,
} from "./curves.ts";
import {
  cohenKappa,
  confusionMatrix,
  type KappaWeightsOption,
  type Matrix,
  matthewsCorrCoef,
  type NormalizeOption,
} from "./matrices.ts";
import {
  ACCURACY,
  type BetaOption,
  type BinaryScoreOptions,
  F_BETA,
  F1,
  HAMMING,
  JACCARD,
  type MultidimAverage,
  PRECISION,
  RECALL,
  type Sampled,
  SPECIFICITY,
  scored,
  statScores,
  type ZeroDivisionOption,
} from "./scores.ts";
import type { BinaryOptions, ThresholdOption } from "./task.ts";

/** The share of predictions that are right. */
export class BinaryAccuracy<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M>> {
  constructor(options?: BinaryScoreOptions<M>) {
    super("BinaryAccuracy", () => scored("binary", ACCURACY, options));
  }
}

/** {@link BinaryAccuracy} of one batch. */
export const binaryAccuracy = /* @__PURE__ */ stateless(BinaryAccuracy);

/** tp / (tp + fp). */
export class BinaryPrecision<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M>> {
  constructor(options?: BinaryScoreOptions<M> & ZeroDivisionOption) {
    super("BinaryPrecision", () => scored("binary", PRECISION, options));
  }
}

/** {@link BinaryPrecision} of one batch. */
export const binaryPrecision = /* @__PURE__ */ stateless(BinaryPrecision);

/** tp / (tp + fn). */
export class BinaryRecall<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M>> {
  constructor(options?: BinaryScoreOptions<M> & ZeroDivisionOption) {
    super("BinaryRecall", () => scored("binary", RECALL, options));
  }
}

/** {@link BinaryRecall} of one batch. */
export const binaryRecall = /* @__PURE__ */ stateless(BinaryRecall);

/** The harmonic mean of precision and recall. */
export class BinaryF1Score<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M>> {
  constructor(options?: BinaryScoreOptions<M> & ZeroDivisionOption) {
    super("BinaryF1Score", () => scored("binary", F1, options));
  }
}

/** {@link BinaryF1Score} of one batch. */
export const binaryF1Score = /* @__PURE__ */ stateless(BinaryF1Score);

/** The F-score in which recall matters `beta` times as much as precision. */
export class BinaryFBetaScore<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M>> {
  constructor(options: BinaryScoreOptions<M> & BetaOption) {
    super("BinaryFBetaScore", () => scored("binary", F_BETA, options));
  }
}

/** {@link BinaryFBetaScore} of one batch. */
export const binaryFBetaScore = /* @__PURE__ */ stateless(BinaryFBetaScore);

/** tn / (tn + fp). */
export class BinarySpecificity<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M>> {
  constructor(options?: BinaryScoreOptions<M>) {
    super("BinarySpecificity", () => scored("binary", SPECIFICITY, options));
  }
}

/** {@link BinarySpecificity} of one batch. */
export const binarySpecificity = /* @__PURE__ */ stateless(BinarySpecificity);

/** 1 minus the accuracy. */
export class BinaryHammingDistance<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M>> {
  constructor(options?: BinaryScoreOptions<M>) {
    super("BinaryHammingDistance", () => scored("binary", HAMMING, options));
  }
}

/** {@link BinaryHammingDistance} of one batch. */
export const binaryHammingDistance = /* @__PURE__ */ stateless(BinaryHammingDistance);

/** Intersection over union, tp / (tp + fp + fn). */
export class BinaryJaccardIndex<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M>> {
  constructor(options?: BinaryScoreOptions<M> & ZeroDivisionOption) {
    super("BinaryJaccardIndex", () => scored("binary", JACCARD, options));
  }
}

/** {@link BinaryJaccardIndex} of one batch. */
export const binaryJaccardIndex = /* @__PURE__ */ stateless(BinaryJaccardIndex);

/** The counts `[tp, fp, tn, fn, support]`. */
export class BinaryStatScores<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M, number[]>> {
  constructor(options?: BinaryScoreOptions<M>) {
    super("BinaryStatScores", () => statScores("binary", options));
  }
}

/** {@link BinaryStatScores} of one batch. */
export const binaryStatScores = /* @__PURE__ */ stateless(BinaryStatScores);

/** Counts with a row for each target and a column for each prediction. */
export class BinaryConfusionMatrix extends Metric<Pair, Matrix> {
  constructor(options?: BinaryOptions & ThresholdOption & NormalizeOption) {
    super("BinaryConfusionMatrix", () => confusionMatrix("binary", options));
  }
}

/** {@link BinaryConfusionMatrix} of one batch. */
export const binaryConfusionMatrix = /* @__PURE__ */ stateless(BinaryConfusionMatrix);

/** Agreement beyond what chance gives. */
export class BinaryCohenKappa extends Metric {
  constructor(options?: BinaryOptions & ThresholdOption & KappaWeightsOption) {
    super("BinaryCohenKappa", () => cohenKappa("binary", options));
  }
}

/** {@link BinaryCohenKappa} of one batch. */
export const binaryCohenKappa = /* @__PURE__ */ stateless(BinaryCohenKappa);

/** The correlation of predicted and true labels. */
export class BinaryMatthewsCorrCoef extends Metric {
  constructor(options?: BinaryOptions & ThresholdOption) {
    super("BinaryMatthewsCorrCoef", () => matthewsCorrCoef("binary", options));
  }
}

/** {@link BinaryMatthewsCorrCoef} of one batch. */
export const binaryMatthewsCorrCoef = /* @__PURE__ */ stateless(BinaryMatthewsCorrCoef);

/** `[fpr, tpr, thresholds]`, by falling threshold. */
export class BinaryROC extends Metric<Pair, Curve> {
  constructor(options?: BinaryOptions & ThresholdsOption) {
    super("BinaryROC", () => roc("binary", options));
  }
}

/** {@link BinaryROC} of one batch. */
export const binaryROC = /* @__PURE__ */ stateless(BinaryROC);

/** `[precision, recall, thresholds]`, by rising threshold. */
export class BinaryPrecisionRecallCurve extends Metric<Pair, Curve> {
  constructor(options?: BinaryOptions & ThresholdsOption) {
    super("BinaryPrecisionRecallCurve", () => precisionRecallCurve("binary", options));
  }
}

/** {@link BinaryPrecisionRecallCurve} of one batch. */
export const binaryPrecisionRecallCurve = /* @__PURE__ */ stateless(BinaryPrecisionRecallCurve);

/** The area under the ROC curve. */
export class BinaryAUROC extends Metric {
  constructor(options?: BinaryOptions & ThresholdsOption & MaxFprOption) {
    super("BinaryAUROC", () => auroc("binary", options));
  }
}

/** {@link BinaryAUROC} of one batch. */
export const binaryAUROC = /* @__PURE__ */ stateless(BinaryAUROC);

/** Precision, averaged over the steps in recall. */
export class BinaryAveragePrecision extends Metric {
  constructor(options?: BinaryOptions & ThresholdsOption) {
    super("BinaryAveragePrecision", () => averagePrecision("binary", options));
  }
}

/** {@link BinaryAveragePrecision} of one batch. */
export const binaryAveragePrecision = /* @__PURE__ */ stateless(BinaryAveragePrecision);

/** The gap between confidence and accuracy, over bins of confidence. */
export class BinaryCalibrationError extends Metric {
  constructor(options?: BinaryOptions & BinsOption & NormOption) {
    super("BinaryCalibrationError", () => calibrationError("binary", options));
  }
}

/** {@link BinaryCalibrationError} of one batch. */
export const binaryCalibrationError = /* @__PURE__ */ stateless(BinaryCalibrationError);

/** `[confidence, accuracy, count]` of each bin of confidence that is not empty. */
export class BinaryCalibrationCurve extends Metric<Pair, CalibrationCurve> {
  constructor(options?: BinaryOptions & BinsOption) {
    super("BinaryCalibrationCurve", () => calibrationCurve("binary", options));
  }
}

/** {@link BinaryCalibrationCurve} of one batch. */
export const binaryCalibrationCurve = /* @__PURE__ */ stateless(BinaryCalibrationCurve);
