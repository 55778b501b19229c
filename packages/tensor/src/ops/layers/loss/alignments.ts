// CTC's sum over all the ways to align a target with the frames. A state is a label of the target or a blank around one.
import type { Expr } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { filled } from "../../../primitives/copy.ts";
import { scatterAlong } from "../../../primitives/lines.ts";
import { along, coordinate, dataNumber, Formula, map, structural } from "../../../primitives/map.ts";
import { taken } from "../../indexing/take.ts";
import { stack } from "../../shape/join.ts";

/** `[time, batch, classes]`; each state's class, `[batch, states]`; and the inputs' and targets' lengths, `[batch, 1]`. */
type Inputs = [logProbs: Tensor, labels: Tensor, frames: Tensor, counts: Tensor];

const [TIME, DIRECTION, STATE] = [0, 0, 2];

/** The negative log-likelihood of each target. The attribute is `zeroInfinity`. */
export const alignmentLoss = differentiable<Inputs, boolean>({
  name: "ctcLoss",
  forward(inputs, zeroInfinity, { save, needs }): Tensor {
    const [logProbs, labels, frames, counts] = inputs;
    const emissions = taken([logProbs, labels.unsqueeze(0)], STATE);
    const steps = walk(emissions, inputs, needs[0] ? 2 : 1);
    const ends = along(steps[steps.length - 1].select(DIRECTION, 0), [1]);
    const losses = map(lossAtEnd, [...ends, counts, structural(labels.size(1) - 1)]);
    const isInfinite = losses.eq(Infinity);
    if (needs[0]) {
      const [before, after] = stack(steps).narrow(TIME, 0, logProbs.size(TIME)).unbind(1);
      // Normalising each frame by itself, and not by the loss, keeps rounding from adding up over a long input.
      const shares = map(through, [before, after.flip([TIME]), emissions]).softmax(STATE);
      const zeros = filled(logProbs.shape, 0, "float32", logProbs.device);
      const byClass = scatterAlong("add", zeros, STATE, labels.expand(shares.shape), shares);
      const slopes = logProbs
        .exp()
        .sub(byClass)
        .maskedFill(isInfinite, zeroInfinity ? 0 : NaN);
      save(logProbs, map(whileRunning, [slopes, coordinate(slopes.shape, TIME), frames]));
    }
    return (zeroInfinity ? losses.maskedFill(isInfinite, 0) : losses).squeeze(1);
  },
  backward: (grad, { saved: [logProbs, slopes] }) => [lastDerivative([slopes, logProbs]).mul(grad.unsqueeze(1))],
});

const lastDerivative = differentiable<[slopes: Tensor, logProbs: Tensor]>({
  name: "ctcLoss",
  forward: ([slopes]): Tensor => slopes,
  backward(): never {
    throw opError("ctcLoss has no second derivative");
  },
});

/**
 * For each frame, the log-probability of all paths up to each state, as `[directions, batch, states]`. The second
 * direction starts from the end, and shares each step's one kernel with the first.
 */
function walk(emissions: Tensor, [, labels, frames, counts]: Inputs, directions: number): Tensor[] {
  const [time, batch, states] = emissions.shape;
  const shape = [directions, batch, states];
  const [state, last] = [coordinate(shape, STATE), structural(states - 1)];
  const heading = coordinate(shape, DIRECTION, -2, 1);
  const maySkip = map(differsFromEarlier, [...along(labels, [1]), state, heading, last]);
  const frameAt = along(emissions, [TIME]);
  let paths = map(atStart, [state, heading, counts]);
  return Array.from({ length: roundedUp(time) }, (_, step) => {
    // As data, so that all steps are one kernel, and inputs of other lengths are fused alike.
    const frame = [step, time - 1 - step].map((each) => dataNumber(each, "int32"));
    const operands = [paths, ...along(paths, [STATE]), ...frameAt, ...frame, frames, state, heading, last, maySkip];
    paths = map(advance, operands, { order: [0, 1, 2] });
    return paths;
  });
}

/** To one of four counts in each doubling, so that inputs of all lengths share a few plans. Further steps change nothing. */
function roundedUp(steps: number): number {
  const grain = 2 ** Math.max(29 - Math.clz32(steps), 2);
  return Math.ceil(steps / grain) * grain;
}

const atStart = new Formula(
  (state: Expr, heading: Expr, count: Expr): Expr =>
    state.eq(heading.gt(0).select(0, count.shl(1))).select(0, -Infinity),
);

/** A path may skip the blank between two labels that differ. */
const differsFromEarlier = new Formula((labels: Expr, stride: Expr, state: Expr, heading: Expr, last: Expr): Expr => {
  const { value, exists } = readAt(labels, stride, state.sub(heading.shl(1)), last);
  return exists.and(value.ne(labels.gather(state.mul(stride))));
});

const advance = new Formula(
  (
    ...[own, paths, stride, emissions, timeStride, early, late, frames, state, heading, last, maySkip]: Expr[]
  ): Expr => {
    const [near, far] = [heading, heading.shl(1)].map((back) => readAt(paths, stride, state.sub(back), last));
    const arriving = logSum([own, near.exists.select(near.value, -Infinity), maySkip.select(far.value, -Infinity)]);
    const emission = readAt(emissions, timeStride, heading.gt(0).select(early, late), frames.sub(1));
    return emission.exists.select(arriving.add(emission.value), own);
  },
);

/** A path ends in the last label or in the blank after it. */
const lossAtEnd = new Formula((paths: Expr, stride: Expr, count: Expr, last: Expr): Expr => {
  const ends = [count.shl(1), count.shl(1).sub(1)].map((state) => readAt(paths, stride, state, last));
  return logSum(ends.map(({ value, exists }) => exists.select(value, -Infinity))).neg();
});

/** Both directions have counted the frame's own emission. */
const through = new Formula(
  (before: Expr, after: Expr, emission: Expr): Expr =>
    emission.eq(-Infinity).select(emission, before.add(after).sub(emission)),
);

const whileRunning = new Formula((slope: Expr, frame: Expr, frames: Expr): Expr => frame.lt(frames).select(slope, 0));

function readAt(source: Expr, stride: Expr, index: Expr, last: Expr): { value: Expr; exists: Expr } {
  return { value: source.gather(index.min(last).max(0).mul(stride)), exists: index.ge(0).and(index.le(last)) };
}

function logSum(terms: readonly Expr[]): Expr {
  const largest = terms.reduce((a, b) => a.max(b));
  const shift = largest.eq(-Infinity).select(0, largest);
  return terms
    .map((term) => term.sub(shift).exp())
    .reduce((a, b) => a.add(b))
    .log()
    .add(shift);
}
