import {
  concat,
  float,
  input,
  int,
  list,
  makeNode,
  Operand,
  type Port,
  range,
  type Size,
  Value,
} from "../graph/value.ts";
import { reduced } from "./losses.ts";
import { reduce } from "./reductions.ts";
import { listOf, type Rows } from "./row.ts";

type Lengths = Size | readonly Size[];

interface Options {
  readonly blank: Size;
  readonly reduction: "mean" | "sum" | "none";
  readonly zeroInfinity: boolean;
}

export const CTC: Rows = {
  // A state is a label of the target, or a blank around one.
  ctcLoss(given: Operand, targets: Operand, inputLengths: Lengths, targetLengths: Lengths, options: Options) {
    const logProbs = given.ndim === 3 ? given : given.unsqueeze(1);
    const [time, batch] = [given.size(0), given.ndim === 3 ? given.size(1) : 1];
    const [frames, counts] = [inputLengths, targetLengths].map((lengths) =>
      (lengths instanceof Operand ? int(lengths) : list(listOf(lengths))).reshape([-1, 1]),
    );
    const stateCount = reduce("ReduceMax", counts).mul(2).add(1);
    const state = range(stateCount);
    const starts =
      targets.ndim === 1 ? counts.op("CumSum", 0).sub(counts) : range(batch).unsqueeze(1).mul(targets.size(1));
    const isLabel = state.op("Mod", 2).op("Equal", 1).op("And", state.div(2).op("Less", counts));
    const withBlank = concat([int(targets).reshape([-1]), list([options.blank])], 0);
    const labels = withBlank.gather(starts.add(state.div(2)).where(isLabel, -1), 0);
    // A path may skip the blank between two labels that differ.
    const isRepeat = labels.op("Equal", labels.gather(state.sub(2).max(0), 1));
    const inTime = (x: Value): Value => x.op("Expand", [time, batch, stateCount]);
    const perFrame = [
      logProbs.op("GatherElements", inTime(labels), { axis: 2 }),
      inTime(float(-Infinity).where(isRepeat, 0)),
      range(time).unsqueeze(1, 2).op("Less", frames),
    ];
    const first = float(0).where(state.op("Equal", 0), -Infinity).op("Expand", [batch, stateCount]);
    const paths = new Value(
      makeNode("Scan", [first, ...perFrame], { num_scan_inputs: 3 }, { body: step() }),
      "float32",
    );

    const isEnd = state.add(1).div(2).op("Equal", counts);
    const losses = reduce("ReduceLogSumExp", paths.where(isEnd, -Infinity), [1]).op("Neg");
    const kept = options.zeroInfinity ? float(0).where(losses.op("IsInf"), losses) : losses;
    const each = options.reduction === "mean" ? kept.div(counts.squeeze(1).max(1)) : kept;
    return reduced(given.ndim === 3 ? each : each.squeeze(0), options);
  },
};

/** From the log-probability of all paths up to each state, to that of one frame later. */
function step(): { inputs: Port[]; outputs: Port[] } {
  const [paths, emissions, skips, isRunning] = (["float32", "float32", "float32", "bool"] as const).map(input);
  const earlier = (by: number): Value => paths.op("Pad", [0, by, 0, 0], -Infinity).slice(1, 0, -by);
  const ways = [paths, earlier(1), earlier(2).add(skips)].map((way) => way.unsqueeze(0));
  const next = reduce("ReduceLogSumExp", concat(ways, 0), [0]).add(emissions).where(isRunning, paths);
  const ports = (values: Record<string, Value>): Port[] =>
    Object.entries(values).map(([name, value]) => ({
      name,
      value,
      shape: ["ctc_batch", value.type === "bool" ? 1 : "ctc_states"],
    }));
  return { inputs: ports({ paths, emissions, skips, isRunning }), outputs: ports({ next }) };
}
