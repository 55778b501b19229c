import { type Layout, type Shape, sameNumbers, sizeOf } from "@kindling/graph";
import type { Tensor } from "../../../core/tensor.ts";
import { assemble, type Piece } from "../../../primitives/assemble.ts";
import { contract } from "../../../primitives/contract.ts";
import { copy, filled } from "../../../primitives/copy.ts";
import { type Axis, axesOf, combinations, gathered, splitAxis, strided, UNIT } from "../views.ts";
import { type Extent, padded } from "../windows/padded.ts";
import { channelsLastOrder, fromChannelsLast, paddedChannelsLast } from "./channels-last.ts";
import type { Convolution } from "./passes.ts";
import { outputsRead, type PhaseRun, phaseRuns, positionsFilled } from "./phases.ts";

/** The gradient of a convolution's input: one product for each combination of phase runs, interleaved. */
export function inputPass(grad: Tensor, weight: Tensor, { groups, ...given }: Convolution): Tensor {
  // A lone window may take any stride, and with its own length no tap meets padding.
  const slidings = given.slidings.map((each) =>
    each.output === 1 && each.dilation === 1 ? { ...each, stride: each.kernel } : each,
  );
  const leading = [grad.shape[0], weight.shape[1] * groups];
  const shape = [...leading, ...slidings.map(({ input }) => input)];
  const runs = slidings.map((sliding) => phaseRuns(sliding, weight.shape[1]));
  if (runs.some(({ length }) => length === 0)) return zeros(shape, grad);

  const read = runs.map(outputsRead);
  const outputs = paddedChannelsLast(grad, read);
  const canvas = runs.map((list, i) => positionsFilled(list, slidings[i]));
  const pieces = combinations(runs).map((run): Piece => {
    const source = phaseProduct(outputs, read, weight, run, groups);
    return { source, region: (whole) => regionOf(whole, source.shape, canvas, run, { slidings, groups }) };
  });
  const whole = interleaved([...leading, ...canvas.map(({ length }) => length)], pieces);
  if (sameNumbers(whole.shape, shape)) return whole;
  const inside = canvas.map(({ start }, i): Extent => ({ start: -start, length: slidings[i].input }));
  return copy(padded(whole, inside, 0));
}

/** A product over `[batch, ...[place, phase], group, in]`, summed over `[...terms, out]`. */
function phaseProduct(
  outputs: Tensor,
  read: readonly Extent[],
  weight: Tensor,
  runs: readonly PhaseRun[],
  groups: number,
): Tensor {
  const [batch, channels, ...spatial] = axesOf(outputs);
  const [group, outs] = splitAxis(channels, groups);
  const places = gathered(runs, (run, i): Axis[] => [[run.places, spatial[i][1]], UNIT]);
  const terms = runs.map((run, i): Axis => [run.terms, run.outputStep * spatial[i][1]]);
  const firstOutput = runs.reduce((sum, run, i) => sum + (run.firstOutput - read[i].start) * spatial[i][1], 0);

  const [filters, inputs, ...taps] = axesOf(weight);
  const [weightGroup, weightOuts] = splitAxis(filters, groups);
  const phases = gathered(runs, (run, i): Axis[] => [UNIT, [run.phases, taps[i][1]]]);
  const flipped = runs.map((run, i): Axis => [run.terms, -run.tapStep * taps[i][1]]);
  const firstTap = runs.reduce((sum, run, i) => sum + run.firstTap * taps[i][1], 0);

  return contract(
    strided(outputs, [batch, ...places, group, UNIT, ...terms, outs], firstOutput),
    strided(weight, [...phases, weightGroup, inputs, ...flipped, weightOuts], firstTap),
    runs.length + 1,
  );
}

/** Where a phase product of the given shape goes on the canvas. */
function regionOf(
  whole: Layout,
  shape: Shape,
  canvas: readonly Extent[],
  runs: readonly PhaseRun[],
  { slidings, groups }: Convolution,
): Layout {
  const [batch, channel, ...spatial] = whole.strides;
  const steps = gathered(spatial, (step, i) => [slidings[i].stride * step, step]);
  const offset = runs.reduce((sum, run, i) => sum + (run.firstPosition - canvas[i].start) * spatial[i], 0);
  return { shape, strides: [batch, ...steps, (whole.shape[1] / groups) * channel, channel], offset };
}

/** Positions that no tap reaches are zero. */
function interleaved(shape: Shape, pieces: readonly Piece[]): Tensor {
  const [{ source }] = pieces;
  const covered = pieces.reduce((sum, piece) => sum + piece.source.numel(), 0) === sizeOf(shape);
  if (covered && pieces.length === 1) return fromChannelsLast(source, shape);
  return assemble(covered ? { shape, order: channelsLastOrder(shape.length) } : zeros(shape, source), pieces);
}

function zeros(shape: Shape, { device }: Tensor): Tensor {
  return filled(shape, 0, "float32", device, channelsLastOrder(shape.length));
}
