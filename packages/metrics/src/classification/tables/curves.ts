import type { Pair } from "../../core/definition.ts";
import type { Metric } from "../../core/metric.ts";
import { stateless } from "../../core/stateless.ts";
import { type BinsOption, type CalibrationCurve, ECE, type NormOption, RELIABILITY } from "../calibration.ts";
import {
  AUROC,
  AVERAGE_PRECISION,
  type Curve,
  type Curves,
  type MaxFprOption,
  PR_CURVE,
  ROC,
  type Thresholds,
  type ThresholdsOption,
} from "../curves.ts";
import type { Average, Averaged, AverageOption } from "../scores.ts";
import type { BinaryOptions, MulticlassOptions, MultilabelOptions } from "../task.ts";
import { binary, multiclass, multilabel } from "./row.ts";

type Binary<Extra, Value = number> = new (options?: BinaryOptions & Extra) => Metric<Pair, Value>;
type Multiclass<Extra, Value = number> = new (options: MulticlassOptions & Extra) => Metric<Pair, Value>;
type CurvesOf<Options> = new <T extends Thresholds = null>(
  options: Options & ThresholdsOption<T>,
) => Metric<Pair, Curves<T>>;
type AreaOf<Options, Averages> = new <A extends Averages | "macro" = "macro">(
  options: Options & ThresholdsOption & AverageOption<A>,
) => Metric<Pair, Averaged<A>>;

type MulticlassCurves = CurvesOf<MulticlassOptions>;
type MultilabelCurves = CurvesOf<MultilabelOptions>;
type MulticlassArea = AreaOf<MulticlassOptions, Exclude<Average, "micro">>;
type MultilabelArea = AreaOf<MultilabelOptions, Average>;

/** `[fpr, tpr, thresholds]`, by falling threshold. */
export const BinaryROC: Binary<ThresholdsOption, Curve> = /* @__PURE__ */ binary(ROC);
export type BinaryROC = Metric<Pair, Curve>;
/** {@link BinaryROC} of one batch. */
export const binaryROC = /* @__PURE__ */ stateless(BinaryROC);

/** `[fpr, tpr, thresholds]`, by falling threshold. */
export const MulticlassROC: MulticlassCurves = /* @__PURE__ */ multiclass(ROC);
export type MulticlassROC<T extends Thresholds = null> = Metric<Pair, Curves<T>>;
/** {@link MulticlassROC} of one batch. */
export const multiclassROC = /* @__PURE__ */ stateless(MulticlassROC);

/** `[fpr, tpr, thresholds]`, by falling threshold. */
export const MultilabelROC: MultilabelCurves = /* @__PURE__ */ multilabel(ROC);
export type MultilabelROC<T extends Thresholds = null> = Metric<Pair, Curves<T>>;
/** {@link MultilabelROC} of one batch. */
export const multilabelROC = /* @__PURE__ */ stateless(MultilabelROC);

/** `[precision, recall, thresholds]`, by rising threshold. */
export const BinaryPrecisionRecallCurve: Binary<ThresholdsOption, Curve> = /* @__PURE__ */ binary(PR_CURVE);
export type BinaryPrecisionRecallCurve = Metric<Pair, Curve>;
/** {@link BinaryPrecisionRecallCurve} of one batch. */
export const binaryPrecisionRecallCurve = /* @__PURE__ */ stateless(BinaryPrecisionRecallCurve);

/** `[precision, recall, thresholds]`, by rising threshold. */
export const MulticlassPrecisionRecallCurve: MulticlassCurves = /* @__PURE__ */ multiclass(PR_CURVE);
export type MulticlassPrecisionRecallCurve<T extends Thresholds = null> = Metric<Pair, Curves<T>>;
/** {@link MulticlassPrecisionRecallCurve} of one batch. */
export const multiclassPrecisionRecallCurve = /* @__PURE__ */ stateless(MulticlassPrecisionRecallCurve);

/** `[precision, recall, thresholds]`, by rising threshold. */
export const MultilabelPrecisionRecallCurve: MultilabelCurves = /* @__PURE__ */ multilabel(PR_CURVE);
export type MultilabelPrecisionRecallCurve<T extends Thresholds = null> = Metric<Pair, Curves<T>>;
/** {@link MultilabelPrecisionRecallCurve} of one batch. */
export const multilabelPrecisionRecallCurve = /* @__PURE__ */ stateless(MultilabelPrecisionRecallCurve);

/** The area under the ROC curve. */
export const BinaryAUROC: Binary<ThresholdsOption & MaxFprOption> = /* @__PURE__ */ binary(AUROC);
export type BinaryAUROC = Metric;
/** {@link BinaryAUROC} of one batch. */
export const binaryAUROC = /* @__PURE__ */ stateless(BinaryAUROC);

/** The area under the ROC curve, for each class against the rest. */
export const MulticlassAUROC: MulticlassArea = /* @__PURE__ */ multiclass(AUROC);
export type MulticlassAUROC<A extends Exclude<Average, "micro"> = "macro"> = Metric<Pair, Averaged<A>>;
/** {@link MulticlassAUROC} of one batch. */
export const multiclassAUROC = /* @__PURE__ */ stateless(MulticlassAUROC);

/** The area under the ROC curve. */
export const MultilabelAUROC: MultilabelArea = /* @__PURE__ */ multilabel(AUROC);
export type MultilabelAUROC<A extends Average = "macro"> = Metric<Pair, Averaged<A>>;
/** {@link MultilabelAUROC} of one batch. */
export const multilabelAUROC = /* @__PURE__ */ stateless(MultilabelAUROC);

/** Precision, averaged over the steps in recall. */
export const BinaryAveragePrecision: Binary<ThresholdsOption> = /* @__PURE__ */ binary(AVERAGE_PRECISION);
export type BinaryAveragePrecision = Metric;
/** {@link BinaryAveragePrecision} of one batch. */
export const binaryAveragePrecision = /* @__PURE__ */ stateless(BinaryAveragePrecision);

/** Precision, averaged over the steps in recall, for each class against the rest. */
export const MulticlassAveragePrecision: MulticlassArea = /* @__PURE__ */ multiclass(AVERAGE_PRECISION);
export type MulticlassAveragePrecision<A extends Exclude<Average, "micro"> = "macro"> = Metric<Pair, Averaged<A>>;
/** {@link MulticlassAveragePrecision} of one batch. */
export const multiclassAveragePrecision = /* @__PURE__ */ stateless(MulticlassAveragePrecision);

/** Precision, averaged over the steps in recall. */
export const MultilabelAveragePrecision: MultilabelArea = /* @__PURE__ */ multilabel(AVERAGE_PRECISION);
export type MultilabelAveragePrecision<A extends Average = "macro"> = Metric<Pair, Averaged<A>>;
/** {@link MultilabelAveragePrecision} of one batch. */
export const multilabelAveragePrecision = /* @__PURE__ */ stateless(MultilabelAveragePrecision);

/** The gap between confidence and accuracy, over bins of confidence. */
export const BinaryCalibrationError: Binary<BinsOption & NormOption> = /* @__PURE__ */ binary(ECE);
export type BinaryCalibrationError = Metric;
/** {@link BinaryCalibrationError} of one batch. */
export const binaryCalibrationError = /* @__PURE__ */ stateless(BinaryCalibrationError);

/** The gap between confidence and accuracy, over bins of confidence. */
export const MulticlassCalibrationError: Multiclass<BinsOption & NormOption> = /* @__PURE__ */ multiclass(ECE);
export type MulticlassCalibrationError = Metric;
/** {@link MulticlassCalibrationError} of one batch. */
export const multiclassCalibrationError = /* @__PURE__ */ stateless(MulticlassCalibrationError);

/** `[confidence, accuracy, count]` of each bin of confidence that is not empty. */
export const BinaryCalibrationCurve: Binary<BinsOption, CalibrationCurve> = /* @__PURE__ */ binary(RELIABILITY);
export type BinaryCalibrationCurve = Metric<Pair, CalibrationCurve>;
/** {@link BinaryCalibrationCurve} of one batch. */
export const binaryCalibrationCurve = /* @__PURE__ */ stateless(BinaryCalibrationCurve);

/** `[confidence, accuracy, count]` of each bin of confidence that is not empty. */
export const MulticlassCalibrationCurve: Multiclass<BinsOption, CalibrationCurve> =
  /* @__PURE__ */ multiclass(RELIABILITY);
export type MulticlassCalibrationCurve = Metric<Pair, CalibrationCurve>;
/** {@link MulticlassCalibrationCurve} of one batch. */
export const multiclassCalibrationCurve = /* @__PURE__ */ stateless(MulticlassCalibrationCurve);
