import { dimsFrom, float, int, type Operand, type Size, type Value } from "../graph/value.ts";
import { log1p } from "./elementwise.ts";
import { linear } from "./products.ts";
import { reduce } from "./reductions.ts";
import type { Rows } from "./row.ts";

interface Options {
  readonly reduction: "mean" | "sum" | "none";
  readonly ignoreIndex: Size;
  readonly labelSmoothing?: number;
}

const LOWEST_LOG = -100;

/** The other losses are composites of ops that have rows. */
export const LOSSES: Rows = {
  binaryCrossEntropy(x: Value, truth: Value, weight: Value | null, options: Options) {
    const [ifTrue, ifFalse] = [x.op("Log"), log1p(x.op("Neg"))].map((log) => log.max(LOWEST_LOG));
    return reduced(
      truth
        .sub(1)
        .mul(ifFalse)
        .sub(truth.mul(ifTrue))
        .mul(weight ?? 1),
      options,
    );
  },
  nllLoss: (x: Operand, truth: Value, weight: Value | null, options: Options) =>
    ofLabels(x, classesOf(x), truth, weight, options),
  crossEntropy(x: Operand, truth: Value, weight: Value | null, options: Options) {
    const classes = classesOf(x);
    const logs = x.op("LogSoftmax", { axis: classes.axis });
    if (truth.type !== "float32") return ofLabels(logs, classes, truth, weight, options);
    const { labelSmoothing = 0 } = options;
    const shares = truth.mul(1 - labelSmoothing).add(float(labelSmoothing).div(x.size(classes.axis)));
    const terms = logs.mul(shares).mul(weight?.unsqueeze(...classes.after) ?? 1);
    return reduced(reduce("ReduceSum", terms, [classes.axis]).op("Neg"), options);
  },
  linearCrossEntropy: (x: Operand, weight: Operand, truth: Value, bias: Value | null, options: Options) =>
    ofLabels(linear(x, weight, bias).op("LogSoftmax", { axis: -1 }), { axis: -1, after: [] }, truth, null, options),
};

/** The dimension of the classes, and those that a vector along it needs so as to broadcast. */
interface Classes {
  readonly axis: number;
  readonly after: readonly number[];
}

function classesOf({ ndim }: Operand): Classes {
  return { axis: ndim === 1 ? 0 : 1, after: dimsFrom(1, ndim - 1) };
}

export function reduced(losses: Value, { reduction }: Pick<Options, "reduction">): Value {
  return reduction === "none" ? losses : reduce(reduction === "sum" ? "ReduceSum" : "ReduceMean", losses);
}

function ofLabels(logs: Value, { axis, after }: Classes, truth: Value, weight: Value | null, options: Options): Value {
  const { reduction, ignoreIndex, labelSmoothing = 0 } = options;
  const counts = int(truth).op("Equal", int(ignoreIndex)).op("Not");
  const labels = int(truth).where(counts, 0);
  const shares = weight?.gather(labels, 0) ?? float(1);
  const ofLabel = logs.op("GatherElements", labels.unsqueeze(axis), { axis }).squeeze(axis).mul(shares);
  const ofAll = reduce("ReduceMean", logs.mul(weight?.unsqueeze(...after) ?? 1), [axis]);
  const mixed = labelSmoothing === 0 ? ofLabel : ofLabel.mul(1 - labelSmoothing).add(ofAll.mul(labelSmoothing));
  const losses = mixed.op("Neg").where(counts, 0);
  if (reduction !== "mean") return reduced(losses, options);
  return reduce("ReduceSum", losses).div(reduce("ReduceSum", shares.where(counts, 0)));
}
