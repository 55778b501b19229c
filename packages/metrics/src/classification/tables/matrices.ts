import type { Pair } from "../../core/definition.ts";
import type { Metric } from "../../core/metric.ts";
import { stateless } from "../../core/stateless.ts";
import { CONFUSION, KAPPA, type KappaWeightsOption, MATTHEWS, type Matrix, type NormalizeOption } from "../matrices.ts";
import type { TopKOption } from "../scores.ts";
import type { BinaryOptions, MulticlassOptions, MultilabelOptions, ThresholdOption } from "../task.ts";
import { binary, multiclass, multilabel } from "./row.ts";

type Binary<Extra = unknown, Value = number> = new (
  options?: BinaryOptions & ThresholdOption & Extra,
) => Metric<Pair, Value>;
type Multiclass<Extra = unknown, Value = number> = new (
  options: MulticlassOptions & TopKOption & Extra,
) => Metric<Pair, Value>;
type Multilabel<Extra = unknown, Value = number> = new (
  options: MultilabelOptions & ThresholdOption & Extra,
) => Metric<Pair, Value>;

/** Counts with a row for each target and a column for each prediction. */
export const BinaryConfusionMatrix: Binary<NormalizeOption, Matrix> = /* @__PURE__ */ binary(CONFUSION);
export type BinaryConfusionMatrix = Metric<Pair, Matrix>;
/** {@link BinaryConfusionMatrix} of one batch. */
export const binaryConfusionMatrix = /* @__PURE__ */ stateless(BinaryConfusionMatrix);

/** Counts with a row for each target and a column for each prediction. */
export const MulticlassConfusionMatrix: Multiclass<NormalizeOption, Matrix> = /* @__PURE__ */ multiclass(CONFUSION);
export type MulticlassConfusionMatrix = Metric<Pair, Matrix>;
/** {@link MulticlassConfusionMatrix} of one batch. */
export const multiclassConfusionMatrix = /* @__PURE__ */ stateless(MulticlassConfusionMatrix);

/** For each label, `[[tn, fp], [fn, tp]]`. */
export const MultilabelConfusionMatrix: Multilabel<NormalizeOption, Matrix[]> = /* @__PURE__ */ multilabel(CONFUSION);
export type MultilabelConfusionMatrix = Metric<Pair, Matrix[]>;
/** {@link MultilabelConfusionMatrix} of one batch. */
export const multilabelConfusionMatrix = /* @__PURE__ */ stateless(MultilabelConfusionMatrix);

/** Agreement beyond what chance gives. */
export const BinaryCohenKappa: Binary<KappaWeightsOption> = /* @__PURE__ */ binary(KAPPA);
export type BinaryCohenKappa = Metric;
/** {@link BinaryCohenKappa} of one batch. */
export const binaryCohenKappa = /* @__PURE__ */ stateless(BinaryCohenKappa);

/** Agreement beyond what chance gives. */
export const MulticlassCohenKappa: Multiclass<KappaWeightsOption> = /* @__PURE__ */ multiclass(KAPPA);
export type MulticlassCohenKappa = Metric;
/** {@link MulticlassCohenKappa} of one batch. */
export const multiclassCohenKappa = /* @__PURE__ */ stateless(MulticlassCohenKappa);

/** The correlation of predicted and true labels. */
export const BinaryMatthewsCorrCoef: Binary = /* @__PURE__ */ binary(MATTHEWS);
export type BinaryMatthewsCorrCoef = Metric;
/** {@link BinaryMatthewsCorrCoef} of one batch. */
export const binaryMatthewsCorrCoef = /* @__PURE__ */ stateless(BinaryMatthewsCorrCoef);

/** The correlation of predicted and true labels. */
export const MulticlassMatthewsCorrCoef: Multiclass = /* @__PURE__ */ multiclass(MATTHEWS);
export type MulticlassMatthewsCorrCoef = Metric;
/** {@link MulticlassMatthewsCorrCoef} of one batch. */
export const multiclassMatthewsCorrCoef = /* @__PURE__ */ stateless(MulticlassMatthewsCorrCoef);

/** The correlation of predicted and true labels. */
export const MultilabelMatthewsCorrCoef: Multilabel = /* @__PURE__ */ multilabel(MATTHEWS);
export type MultilabelMatthewsCorrCoef = Metric;
/** {@link MultilabelMatthewsCorrCoef} of one batch. */
export const multilabelMatthewsCorrCoef = /* @__PURE__ */ stateless(MultilabelMatthewsCorrCoef);
