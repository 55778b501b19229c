import type { Pair } from "../core/definition.ts";
import { Metric } from "../core/metric.ts";
import { stateless } from "../core/stateless.ts";
import {
  auroc,
  averagePrecision,
  type Curves,
  precisionRecallCurve,
  roc,
  type Thresholds,
  type ThresholdsOption,
} from "./curves.ts";
import { confusionMatrix, type Matrix, matthewsCorrCoef, type NormalizeOption } from "./matrices.ts";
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
  type MultidimAverage,
  type MultidimOption,
  type MultilabelScoreOptions,
  PRECISION,
  RECALL,
  type Sampled,
  SPECIFICITY,
  scored,
  statScores,
  type ZeroDivisionOption,
} from "./scores.ts";
import type { MultilabelOptions, ThresholdOption } from "./task.ts";

/** The share of predictions that are right. */
export class MultilabelAccuracy<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MultilabelScoreOptions<A, M>) {
    super("MultilabelAccuracy", () => scored("multilabel", ACCURACY, options));
  }
}

/** {@link MultilabelAccuracy} of one batch. */
export const multilabelAccuracy = /* @__PURE__ */ stateless(MultilabelAccuracy);

/** tp / (tp + fp). */
export class MultilabelPrecision<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MultilabelScoreOptions<A, M> & ZeroDivisionOption) {
    super("MultilabelPrecision", () => scored("multilabel", PRECISION, options));
  }
}

/** {@link MultilabelPrecision} of one batch. */
export const multilabelPrecision = /* @__PURE__ */ stateless(MultilabelPrecision);

/** tp / (tp + fn). */
export class MultilabelRecall<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MultilabelScoreOptions<A, M> & ZeroDivisionOption) {
    super("MultilabelRecall", () => scored("multilabel", RECALL, options));
  }
}

/** {@link MultilabelRecall} of one batch. */
export const multilabelRecall = /* @__PURE__ */ stateless(MultilabelRecall);

/** The harmonic mean of precision and recall. */
export class MultilabelF1Score<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MultilabelScoreOptions<A, M> & ZeroDivisionOption) {
    super("MultilabelF1Score", () => scored("multilabel", F1, options));
  }
}

/** {@link MultilabelF1Score} of one batch. */
export const multilabelF1Score = /* @__PURE__ */ stateless(MultilabelF1Score);

/** The F-score in which recall matters `beta` times as much as precision. */
export class MultilabelFBetaScore<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MultilabelScoreOptions<A, M> & BetaOption) {
    super("MultilabelFBetaScore", () => scored("multilabel", F_BETA, options));
  }
}

/** {@link MultilabelFBetaScore} of one batch. */
export const multilabelFBetaScore = /* @__PURE__ */ stateless(MultilabelFBetaScore);

/** tn / (tn + fp). */
export class MultilabelSpecificity<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MultilabelScoreOptions<A, M>) {
    super("MultilabelSpecificity", () => scored("multilabel", SPECIFICITY, options));
  }
}

/** {@link MultilabelSpecificity} of one batch. */
export const multilabelSpecificity = /* @__PURE__ */ stateless(MultilabelSpecificity);

/** 1 minus the accuracy. */
export class MultilabelHammingDistance<
  A extends Average = "macro",
  M extends MultidimAverage = "global",
> extends Metric<Pair, Sampled<M, Averaged<A>>> {
  constructor(options: MultilabelScoreOptions<A, M>) {
    super("MultilabelHammingDistance", () => scored("multilabel", HAMMING, options));
  }
}

/** {@link MultilabelHammingDistance} of one batch. */
export const multilabelHammingDistance = /* @__PURE__ */ stateless(MultilabelHammingDistance);

/** Intersection over union, tp / (tp + fp + fn). */
export class MultilabelJaccardIndex<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A>>
> {
  constructor(options: MultilabelScoreOptions<A, M> & ZeroDivisionOption) {
    super("MultilabelJaccardIndex", () => scored("multilabel", JACCARD, options));
  }
}

/** {@link MultilabelJaccardIndex} of one batch. */
export const multilabelJaccardIndex = /* @__PURE__ */ stateless(MultilabelJaccardIndex);

/** The counts `[tp, fp, tn, fn, support]`. */
export class MultilabelStatScores<A extends Average = "macro", M extends MultidimAverage = "global"> extends Metric<
  Pair,
  Sampled<M, Averaged<A, number[]>>
> {
  constructor(options: MultilabelScoreOptions<A, M>) {
    super("MultilabelStatScores", () => statScores("multilabel", options));
  }
}

/** {@link MultilabelStatScores} of one batch. */
export const multilabelStatScores = /* @__PURE__ */ stateless(MultilabelStatScores);

/** The share of samples that are right in every label. */
export class MultilabelExactMatch<M extends MultidimAverage = "global"> extends Metric<Pair, Sampled<M>> {
  constructor(options: MultilabelOptions & ThresholdOption & MultidimOption<M>) {
    super("MultilabelExactMatch", () => exactMatch("multilabel", options));
  }
}

/** {@link MultilabelExactMatch} of one batch. */
export const multilabelExactMatch = /* @__PURE__ */ stateless(MultilabelExactMatch);

/** For each label, `[[tn, fp], [fn, tp]]`. */
export class MultilabelConfusionMatrix extends Metric<Pair, Matrix[]> {
  constructor(options: MultilabelOptions & ThresholdOption & NormalizeOption) {
    super("MultilabelConfusionMatrix", () => confusionMatrix("multilabel", options));
  }
}

/** {@link MultilabelConfusionMatrix} of one batch. */
export const multilabelConfusionMatrix = /* @__PURE__ */ stateless(MultilabelConfusionMatrix);

/** The correlation of predicted and true labels. */
export class MultilabelMatthewsCorrCoef extends Metric {
  constructor(options: MultilabelOptions & ThresholdOption) {
    super("MultilabelMatthewsCorrCoef", () => matthewsCorrCoef("multilabel", options));
  }
}

/** {@link MultilabelMatthewsCorrCoef} of one batch. */
export const multilabelMatthewsCorrCoef = /* @__PURE__ */ stateless(MultilabelMatthewsCorrCoef);

/** `[fpr, tpr, thresholds]`, by falling threshold. */
export class MultilabelROC<T extends Thresholds = null> extends Metric<Pair, Curves<T>> {
  constructor(options: MultilabelOptions & ThresholdsOption<T>) {
    super("MultilabelROC", () => roc("multilabel", options));
  }
}

/** {@link MultilabelROC} of one batch. */
export const multilabelROC = /* @__PURE__ */ stateless(MultilabelROC);

/** `[precision, recall, thresholds]`, by rising threshold. */
export class MultilabelPrecisionRecallCurve<T extends Thresholds = null> extends Metric<Pair, Curves<T>> {
  constructor(options: MultilabelOptions & ThresholdsOption<T>) {
    super("MultilabelPrecisionRecallCurve", () => precisionRecallCurve("multilabel", options));
  }
}

/** {@link MultilabelPrecisionRecallCurve} of one batch. */
export const multilabelPrecisionRecallCurve = /* @__PURE__ */ stateless(MultilabelPrecisionRecallCurve);

/** The area under the ROC curve. */
export class MultilabelAUROC<A extends Average = "macro"> extends Metric<Pair, Averaged<A>> {
  constructor(options: MultilabelOptions & ThresholdsOption & AverageOption<A>) {
    super("MultilabelAUROC", () => auroc("multilabel", options));
  }
}

/** {@link MultilabelAUROC} of one batch. */
export const multilabelAUROC = /* @__PURE__ */ stateless(MultilabelAUROC);

/** Precision, averaged over the steps in recall. */
export class MultilabelAveragePrecision<A extends Average = "macro"> extends Metric<Pair, Averaged<A>> {
  constructor(options: MultilabelOptions & ThresholdsOption & AverageOption<A>) {
    super("MultilabelAveragePrecision", () => averagePrecision("multilabel", options));
  }
}

/** {@link MultilabelAveragePrecision} of one batch. */
export const multilabelAveragePrecision = /* @__PURE__ */ stateless(MultilabelAveragePrecision);
