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
  type Curves,
  precisionRecallCurve,
  roc,
  type Thresholds,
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
  type Average,
  type Averaged,
  type AverageOption,
  type BetaOption,
  exactMatch,
  F_BETA,
  F1,
  HAMMING,
  JACCARD,
  type MulticlassScoreOptions,
  type MultidimAverage,
  type MultidimOption,
  PRECISION,
  RECALL,
  type Sampled,
  SPECIFICITY,
  scored,
  statScores,
  type TopKOption,
  type ZeroDivisionOption,
} from "./scores.ts";
import type { MulticlassOptions } from "./task.ts";

/** The share of predictions that are right. By default it is the mean over classes; `average: "micro"` is that over samples. */
export class MulticlassAccuracy<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MulticlassScoreOptions<A, M>) {
    super("MulticlassAccuracy", () => scored("multiclass", ACCURACY, options));
  }
}

/** {@link MulticlassAccuracy} of one batch. */
export const multiclassAccuracy = /* @__PURE__ */ stateless(MulticlassAccuracy);

/** tp / (tp + fp). */
export class MulticlassPrecision<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MulticlassScoreOptions<A, M> & ZeroDivisionOption) {
    super("MulticlassPrecision", () => scored("multiclass", PRECISION, options));
  }
}

/** {@link MulticlassPrecision} of one batch. */
export const multiclassPrecision = /* @__PURE__ */ stateless(MulticlassPrecision);

/** tp / (tp + fn). */
export class MulticlassRecall<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MulticlassScoreOptions<A, M> & ZeroDivisionOption) {
    super("MulticlassRecall", () => scored("multiclass", RECALL, options));
  }
}

/** {@link MulticlassRecall} of one batch. */
export const multiclassRecall = /* @__PURE__ */ stateless(MulticlassRecall);

/** The harmonic mean of precision and recall. */
export class MulticlassF1Score<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MulticlassScoreOptions<A, M> & ZeroDivisionOption) {
    super("MulticlassF1Score", () => scored("multiclass", F1, options));
  }
}

/** {@link MulticlassF1Score} of one batch. */
export const multiclassF1Score = /* @__PURE__ */ stateless(MulticlassF1Score);

/** The F-score in which recall matters `beta` times as much as precision. */
export class MulticlassFBetaScore<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MulticlassScoreOptions<A, M> & BetaOption) {
    super("MulticlassFBetaScore", () => scored("multiclass", F_BETA, options));
  }
}

/** {@link MulticlassFBetaScore} of one batch. */
export const multiclassFBetaScore = /* @__PURE__ */ stateless(MulticlassFBetaScore);

/** tn / (tn + fp). */
export class MulticlassSpecificity<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MulticlassScoreOptions<A, M>) {
    super("MulticlassSpecificity", () => scored("multiclass", SPECIFICITY, options));
  }
}

/** {@link MulticlassSpecificity} of one batch. */
export const multiclassSpecificity = /* @__PURE__ */ stateless(MulticlassSpecificity);

/** 1 minus the accuracy. */
export class MulticlassHammingDistance<
  A extends Average = "macro",
  M extends MultidimAverage = "global",
> extends Metric<Pair, Sampled<M, Averaged<A>>> {
  constructor(options: MulticlassScoreOptions<A, M>) {
    super("MulticlassHammingDistance", () => scored("multiclass", HAMMING, options));
  }
}

/** {@link MulticlassHammingDistance} of one batch. */
export const multiclassHammingDistance = /* @__PURE__ */ stateless(MulticlassHammingDistance);

/** Intersection over union, tp / (tp + fp + fn). */
export class MulticlassJaccardIndex<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MulticlassScoreOptions<A, M> & ZeroDivisionOption) {
    super("MulticlassJaccardIndex", () => scored("multiclass", JACCARD, options));
  }
}

/** {@link MulticlassJaccardIndex} of one batch. */
export const multiclassJaccardIndex = /* @__PURE__ */ stateless(MulticlassJaccardIndex);

/** The counts `[tp, fp, tn, fn, support]`. */
export class MulticlassStatScores<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A, number[]>>
> {
  constructor(options: MulticlassScoreOptions<A, M>) {
    super("MulticlassStatScores", () => statScores("multiclass", options));
  }
}

/** {@link MulticlassStatScores} of one batch. */
export const multiclassStatScores = /* @__PURE__ */ stateless(MulticlassStatScores);

/** The share of samples that are right at every position. */
export class MulticlassExactMatch<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M>> {
  constructor(options: MulticlassOptions & TopKOption & MultidimOption<M>) {
    super("MulticlassExactMatch", () => exactMatch("multiclass", options));
  }
}

/** {@link MulticlassExactMatch} of one batch. */
export const multiclassExactMatch = /* @__PURE__ */ stateless(MulticlassExactMatch);

/** Counts with a row for each target and a column for each prediction. */
export class MulticlassConfusionMatrix extends Metric<Pair, Matrix> {
  constructor(options: MulticlassOptions & TopKOption & NormalizeOption) {
    super("MulticlassConfusionMatrix", () => confusionMatrix("multiclass", options));
  }
}

/** {@link MulticlassConfusionMatrix} of one batch. */
export const multiclassConfusionMatrix = /* @__PURE__ */ stateless(MulticlassConfusionMatrix);

/** Agreement beyond what chance gives. */
export class MulticlassCohenKappa extends Metric {
  constructor(options: MulticlassOptions & TopKOption & KappaWeightsOption) {
    super("MulticlassCohenKappa", () => cohenKappa("multiclass", options));
  }
}

/** {@link MulticlassCohenKappa} of one batch. */
export const multiclassCohenKappa = /* @__PURE__ */ stateless(MulticlassCohenKappa);

/** The correlation of predicted and true labels. */
export class MulticlassMatthewsCorrCoef extends Metric {
  constructor(options: MulticlassOptions & TopKOption) {
    super("MulticlassMatthewsCorrCoef", () => matthewsCorrCoef("multiclass", options));
  }
}

/** {@link MulticlassMatthewsCorrCoef} of one batch. */
export const multiclassMatthewsCorrCoef = /* @__PURE__ */ stateless(MulticlassMatthewsCorrCoef);

/** `[fpr, tpr, thresholds]`, by falling threshold. */
export class MulticlassROC<T extends Thresholds = null> extends Metric<Pair, Curves<T>> {
  constructor(options: MulticlassOptions & ThresholdsOption<T>) {
    super("MulticlassROC", () => roc("multiclass", options));
  }
}

/** {@link MulticlassROC} of one batch. */
export const multiclassROC = /* @__PURE__ */ stateless(MulticlassROC);

/** `[precision, recall, thresholds]`, by rising threshold. */
export class MulticlassPrecisionRecallCurve<T extends Thresholds = null> extends Metric<Pair, Curves<T>> {
  constructor(options: MulticlassOptions & ThresholdsOption<T>) {
    super("MulticlassPrecisionRecallCurve", () => precisionRecallCurve("multiclass", options));
  }
}

/** {@link MulticlassPrecisionRecallCurve} of one batch. */
export const multiclassPrecisionRecallCurve = /* @__PURE__ */ stateless(MulticlassPrecisionRecallCurve);

/** The area under the ROC curve, for each class against the rest. */
export class MulticlassAUROC<A extends Exclude<Average, "micro"> = "macro"> extends Metric<Pair, Averaged<A>> {
  constructor(options: MulticlassOptions & ThresholdsOption & AverageOption<A>) {
    super("MulticlassAUROC", () => auroc("multiclass", options));
  }
}

/** {@link MulticlassAUROC} of one batch. */
export const multiclassAUROC = /* @__PURE__ */ stateless(MulticlassAUROC);

/** Precision, averaged over the steps in recall, for each class against the rest. */
export class MulticlassAveragePrecision<A extends Exclude<Average, "micro"> = "macro"> extends Metric<
  Pair,
  Averaged<A>
> {
  constructor(options: MulticlassOptions & ThresholdsOption & AverageOption<A>) {
    super("MulticlassAveragePrecision", () => averagePrecision("multiclass", options));
  }
}

/** {@link MulticlassAveragePrecision} of one batch. */
export const multiclassAveragePrecision = /* @__PURE__ */ stateless(MulticlassAveragePrecision);

/** The gap between confidence and accuracy, over bins of confidence. */
export class MulticlassCalibrationError extends Metric {
  constructor(options: MulticlassOptions & BinsOption & NormOption) {
    super("MulticlassCalibrationError", () => calibrationError("multiclass", options));
  }
}

/** {@link MulticlassCalibrationError} of one batch. */
export const multiclassCalibrationError = /* @__PURE__ */ stateless(MulticlassCalibrationError);

/** `[confidence, accuracy, count]` of each bin of confidence that is not empty. */
export class MulticlassCalibrationCurve extends Metric<Pair, CalibrationCurve> {
  constructor(options: MulticlassOptions & BinsOption) {
    super("MulticlassCalibrationCurve", () => calibrationCurve("multiclass", options));
  }
}

/** {@link MulticlassCalibrationCurve} of one batch. */
export const multiclassCalibrationCurve = /* @__PURE__ */ stateless(MulticlassCalibrationCurve);
