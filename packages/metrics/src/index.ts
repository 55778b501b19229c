export * from "./aggregation.ts";
export type { CalibrationCurve } from "./classification/calibration.ts";
export type { Curve, Curves } from "./classification/curves.ts";
export type { Matrix } from "./classification/matrices.ts";
export type {
  Average,
  BinaryScoreOptions,
  MulticlassScoreOptions,
  MultidimAverage,
  MultilabelScoreOptions,
} from "./classification/scores.ts";
export * from "./classification/tables/curves.ts";
export * from "./classification/tables/matrices.ts";
export * from "./classification/tables/scores.ts";
export type { BinaryOptions, InputKind, MulticlassOptions, MultilabelOptions } from "./classification/task.ts";
export type { Input, Measured, MetricDefinition, Pair, StateDeclaration, Totals } from "./core/definition.ts";
export { type AnyMetric, type ComputeOptions, Metric } from "./core/metric.ts";
export type { Reduction } from "./core/reducers.ts";
export type { MetricState } from "./core/state-dict.ts";
export { stateless } from "./core/stateless.ts";
export * from "./image.ts";
export * from "./perplexity.ts";
export {
  type PlotOptions,
  plotCalibration,
  plotConfusionMatrix,
  plotPrecisionRecall,
  plotRoc,
} from "./pictures/plots.ts";
export { formatClassReport, formatConfusionMatrix, type ReportOptions } from "./pictures/text.ts";
export * from "./regression/correlation.ts";
export * from "./regression/errors.ts";
export * from "./regression/variance.ts";
export * from "./regression/vectors.ts";
export * from "./retrieval.ts";
export { abs, add, combine, div, mul, neg, pow, sub } from "./wrappers/arithmetic.ts";
export * from "./wrappers/bootstrap.ts";
export * from "./wrappers/classwise.ts";
export * from "./wrappers/collection.ts";
export * from "./wrappers/min-max.ts";
export * from "./wrappers/multioutput.ts";
export * from "./wrappers/running.ts";
export * from "./wrappers/tracker.ts";
