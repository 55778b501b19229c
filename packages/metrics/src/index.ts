export * from "./aggregation.ts";
export * from "./classification/binary.ts";
export type { Matrix } from "./classification/matrices.ts";
export * from "./classification/multiclass.ts";
export * from "./classification/multilabel.ts";
export type {
  Average,
  BinaryScoreOptions,
  MulticlassScoreOptions,
  MultidimAverage,
  MultilabelScoreOptions,
} from "./classification/scores.ts";
export type { BinaryOptions, InputKind, MulticlassOptions, MultilabelOptions } from "./classification/task.ts";
export type { Input, Measured, MetricDefinition, Pair, StateDeclaration, Totals } from "./core/definition.ts";
export { type AnyMetric, type ComputeOptions, Metric } from "./core/metric.ts";
export type { Reduction } from "./core/reducers.ts";
export type { MetricState } from "./core/state-dict.ts";
export { stateless } from "./core/stateless.ts";
export { formatClassReport, formatConfusionMatrix, type ReportOptions } from "./pictures/text.ts";
