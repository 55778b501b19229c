import type { Pair } from "../../core/definition.ts";
import type { Metric } from "../../core/metric.ts";
import { stateless } from "../../core/stateless.ts";
import {
  ACCURACY,
  type Average,
  type Averaged,
  type BetaOption,
  type BinaryScoreOptions,
  EXACT_MATCH,
  F_BETA,
  F1,
  HAMMING,
  JACCARD,
  type MulticlassScoreOptions,
  type MultidimAverage,
  type MultidimOption,
  type MultilabelScoreOptions,
  PRECISION,
  RECALL,
  type Sampled,
  SPECIFICITY,
  STAT_SCORES,
  type TopKOption,
  type ZeroDivisionOption,
} from "../scores.ts";
import type { MulticlassOptions, MultilabelOptions, ThresholdOption } from "../task.ts";
import { binary, multiclass, multilabel } from "./row.ts";

type Scored<A, M> = Metric<Pair, Sampled<M, Averaged<A>>>;
type Counted<A, M> = Metric<Pair, Sampled<M, Averaged<A, number[]>>>;
type Zero = ZeroDivisionOption;

type Binary<Extra = unknown, Value = number> = new <M extends MultidimAverage = "global">(
  ...options: Extra extends BetaOption
    ? [options: BinaryScoreOptions<M> & Extra]
    : [options?: BinaryScoreOptions<M> & Extra]
) => Metric<Pair, Sampled<M, Value>>;

type Multiclass<Extra = unknown, Value = number> = new <
  A extends Average = "macro",
  M extends MultidimAverage = "global",
>(
  options: MulticlassScoreOptions<A, M> & Extra,
) => Metric<Pair, Sampled<M, Averaged<A, Value>>>;

type Multilabel<Extra = unknown, Value = number> = new <
  A extends Average = "macro",
  M extends MultidimAverage = "global",
>(
  options: MultilabelScoreOptions<A, M> & Extra,
) => Metric<Pair, Sampled<M, Averaged<A, Value>>>;

type Matches<Options> = new <M extends MultidimAverage = "global">(
  options: Options & MultidimOption<M>,
) => Metric<Pair, Sampled<M>>;

/** The share of predictions that are right. */
export const BinaryAccuracy: Binary = /* @__PURE__ */ binary(ACCURACY);
export type BinaryAccuracy<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M>>;
/** {@link BinaryAccuracy} of one batch. */
export const binaryAccuracy = /* @__PURE__ */ stateless(BinaryAccuracy);

/** The share of predictions that are right. By default it is the mean over classes; `average: "micro"` is that over samples. */
export const MulticlassAccuracy: Multiclass = /* @__PURE__ */ multiclass(ACCURACY);
export type MulticlassAccuracy<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MulticlassAccuracy} of one batch. */
export const multiclassAccuracy = /* @__PURE__ */ stateless(MulticlassAccuracy);

/** The share of predictions that are right. */
export const MultilabelAccuracy: Multilabel = /* @__PURE__ */ multilabel(ACCURACY);
export type MultilabelAccuracy<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MultilabelAccuracy} of one batch. */
export const multilabelAccuracy = /* @__PURE__ */ stateless(MultilabelAccuracy);

/** tp / (tp + fp). */
export const BinaryPrecision: Binary<Zero> = /* @__PURE__ */ binary(PRECISION);
export type BinaryPrecision<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M>>;
/** {@link BinaryPrecision} of one batch. */
export const binaryPrecision = /* @__PURE__ */ stateless(BinaryPrecision);

/** tp / (tp + fp). */
export const MulticlassPrecision: Multiclass<Zero> = /* @__PURE__ */ multiclass(PRECISION);
export type MulticlassPrecision<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MulticlassPrecision} of one batch. */
export const multiclassPrecision = /* @__PURE__ */ stateless(MulticlassPrecision);

/** tp / (tp + fp). */
export const MultilabelPrecision: Multilabel<Zero> = /* @__PURE__ */ multilabel(PRECISION);
export type MultilabelPrecision<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MultilabelPrecision} of one batch. */
export const multilabelPrecision = /* @__PURE__ */ stateless(MultilabelPrecision);

/** tp / (tp + fn). */
export const BinaryRecall: Binary<Zero> = /* @__PURE__ */ binary(RECALL);
export type BinaryRecall<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M>>;
/** {@link BinaryRecall} of one batch. */
export const binaryRecall = /* @__PURE__ */ stateless(BinaryRecall);

/** tp / (tp + fn). */
export const MulticlassRecall: Multiclass<Zero> = /* @__PURE__ */ multiclass(RECALL);
export type MulticlassRecall<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MulticlassRecall} of one batch. */
export const multiclassRecall = /* @__PURE__ */ stateless(MulticlassRecall);

/** tp / (tp + fn). */
export const MultilabelRecall: Multilabel<Zero> = /* @__PURE__ */ multilabel(RECALL);
export type MultilabelRecall<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MultilabelRecall} of one batch. */
export const multilabelRecall = /* @__PURE__ */ stateless(MultilabelRecall);

/** The harmonic mean of precision and recall. */
export const BinaryF1Score: Binary<Zero> = /* @__PURE__ */ binary(F1);
export type BinaryF1Score<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M>>;
/** {@link BinaryF1Score} of one batch. */
export const binaryF1Score = /* @__PURE__ */ stateless(BinaryF1Score);

/** The harmonic mean of precision and recall. */
export const MulticlassF1Score: Multiclass<Zero> = /* @__PURE__ */ multiclass(F1);
export type MulticlassF1Score<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MulticlassF1Score} of one batch. */
export const multiclassF1Score = /* @__PURE__ */ stateless(MulticlassF1Score);

/** The harmonic mean of precision and recall. */
export const MultilabelF1Score: Multilabel<Zero> = /* @__PURE__ */ multilabel(F1);
export type MultilabelF1Score<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MultilabelF1Score} of one batch. */
export const multilabelF1Score = /* @__PURE__ */ stateless(MultilabelF1Score);

/** The F-score in which recall matters `beta` times as much as precision. */
export const BinaryFBetaScore: Binary<BetaOption> = /* @__PURE__ */ binary(F_BETA);
export type BinaryFBetaScore<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M>>;
/** {@link BinaryFBetaScore} of one batch. */
export const binaryFBetaScore = /* @__PURE__ */ stateless(BinaryFBetaScore);

/** The F-score in which recall matters `beta` times as much as precision. */
export const MulticlassFBetaScore: Multiclass<BetaOption> = /* @__PURE__ */ multiclass(F_BETA);
export type MulticlassFBetaScore<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MulticlassFBetaScore} of one batch. */
export const multiclassFBetaScore = /* @__PURE__ */ stateless(MulticlassFBetaScore);

/** The F-score in which recall matters `beta` times as much as precision. */
export const MultilabelFBetaScore: Multilabel<BetaOption> = /* @__PURE__ */ multilabel(F_BETA);
export type MultilabelFBetaScore<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MultilabelFBetaScore} of one batch. */
export const multilabelFBetaScore = /* @__PURE__ */ stateless(MultilabelFBetaScore);

/** tn / (tn + fp). */
export const BinarySpecificity: Binary = /* @__PURE__ */ binary(SPECIFICITY);
export type BinarySpecificity<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M>>;
/** {@link BinarySpecificity} of one batch. */
export const binarySpecificity = /* @__PURE__ */ stateless(BinarySpecificity);

/** tn / (tn + fp). */
export const MulticlassSpecificity: Multiclass = /* @__PURE__ */ multiclass(SPECIFICITY);
export type MulticlassSpecificity<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MulticlassSpecificity} of one batch. */
export const multiclassSpecificity = /* @__PURE__ */ stateless(MulticlassSpecificity);

/** tn / (tn + fp). */
export const MultilabelSpecificity: Multilabel = /* @__PURE__ */ multilabel(SPECIFICITY);
export type MultilabelSpecificity<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MultilabelSpecificity} of one batch. */
export const multilabelSpecificity = /* @__PURE__ */ stateless(MultilabelSpecificity);

/** 1 minus the accuracy. */
export const BinaryHammingDistance: Binary = /* @__PURE__ */ binary(HAMMING);
export type BinaryHammingDistance<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M>>;
/** {@link BinaryHammingDistance} of one batch. */
export const binaryHammingDistance = /* @__PURE__ */ stateless(BinaryHammingDistance);

/** 1 minus the accuracy. */
export const MulticlassHammingDistance: Multiclass = /* @__PURE__ */ multiclass(HAMMING);
export type MulticlassHammingDistance<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MulticlassHammingDistance} of one batch. */
export const multiclassHammingDistance = /* @__PURE__ */ stateless(MulticlassHammingDistance);

/** 1 minus the accuracy. */
export const MultilabelHammingDistance: Multilabel = /* @__PURE__ */ multilabel(HAMMING);
export type MultilabelHammingDistance<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MultilabelHammingDistance} of one batch. */
export const multilabelHammingDistance = /* @__PURE__ */ stateless(MultilabelHammingDistance);

/** Intersection over union, tp / (tp + fp + fn). */
export const BinaryJaccardIndex: Binary<Zero> = /* @__PURE__ */ binary(JACCARD);
export type BinaryJaccardIndex<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M>>;
/** {@link BinaryJaccardIndex} of one batch. */
export const binaryJaccardIndex = /* @__PURE__ */ stateless(BinaryJaccardIndex);

/** Intersection over union, tp / (tp + fp + fn). */
export const MulticlassJaccardIndex: Multiclass<Zero> = /* @__PURE__ */ multiclass(JACCARD);
export type MulticlassJaccardIndex<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MulticlassJaccardIndex} of one batch. */
export const multiclassJaccardIndex = /* @__PURE__ */ stateless(MulticlassJaccardIndex);

/** Intersection over union, tp / (tp + fp + fn). */
export const MultilabelJaccardIndex: Multilabel<Zero> = /* @__PURE__ */ multilabel(JACCARD);
export type MultilabelJaccardIndex<A extends Average = "macro", M extends MultidimAverage = "global"> = Scored<A, M>;
/** {@link MultilabelJaccardIndex} of one batch. */
export const multilabelJaccardIndex = /* @__PURE__ */ stateless(MultilabelJaccardIndex);

/** The counts `[tp, fp, tn, fn, support]`. */
export const BinaryStatScores: Binary<unknown, number[]> = /* @__PURE__ */ binary(STAT_SCORES);
export type BinaryStatScores<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M, number[]>>;
/** {@link BinaryStatScores} of one batch. */
export const binaryStatScores = /* @__PURE__ */ stateless(BinaryStatScores);

/** The counts `[tp, fp, tn, fn, support]`. */
export const MulticlassStatScores: Multiclass<unknown, number[]> = /* @__PURE__ */ multiclass(STAT_SCORES);
export type MulticlassStatScores<A extends Average = "macro", M extends MultidimAverage = "global"> = Counted<A, M>;
/** {@link MulticlassStatScores} of one batch. */
export const multiclassStatScores = /* @__PURE__ */ stateless(MulticlassStatScores);

/** The counts `[tp, fp, tn, fn, support]`. */
export const MultilabelStatScores: Multilabel<unknown, number[]> = /* @__PURE__ */ multilabel(STAT_SCORES);
export type MultilabelStatScores<A extends Average = "macro", M extends MultidimAverage = "global"> = Counted<A, M>;
/** {@link MultilabelStatScores} of one batch. */
export const multilabelStatScores = /* @__PURE__ */ stateless(MultilabelStatScores);

/** The share of samples that are right at every position. */
export const MulticlassExactMatch: Matches<MulticlassOptions & TopKOption> = /* @__PURE__ */ multiclass(EXACT_MATCH);
export type MulticlassExactMatch<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M>>;
/** {@link MulticlassExactMatch} of one batch. */
export const multiclassExactMatch = /* @__PURE__ */ stateless(MulticlassExactMatch);

/** The share of samples that are right in every label. */
export const MultilabelExactMatch: Matches<MultilabelOptions & ThresholdOption> =
  /* @__PURE__ */ multilabel(EXACT_MATCH);
export type MultilabelExactMatch<M extends MultidimAverage = "global"> = Metric<Pair, Sampled<M>>;
/** {@link MultilabelExactMatch} of one batch. */
export const multilabelExactMatch = /* @__PURE__ */ stateless(MultilabelExactMatch);
