import type { Extent } from "../windows/padded.ts";
import type { Sliding } from "../windows/sliding.ts";

/**
 * Input positions that are a stride apart, a *phase*, are reached by the same taps. For one phase the input's
 * gradient is therefore a convolution with stride 1 and a smaller kernel, and no work is spent on zeros.
 *
 * A run is neighbouring phases that read the same outputs through neighbouring taps, so that one product serves
 * them all.
 */
export interface PhaseRun {
  /** The run fills positions `firstPosition + place * stride + phase`, some perhaps in the padding. */
  readonly firstPosition: number;
  readonly places: number;
  readonly phases: number;
  /** Term `j` of each sum is tap `firstTap + phase - j * tapStep` times output `firstOutput + place + j * outputStep`. */
  readonly terms: number;
  readonly firstTap: number;
  readonly tapStep: number;
  readonly firstOutput: number;
  readonly outputStep: number;
}

/** A run that straddles the input's edge has a place more than it needs. It is cut there if each phase is worth a product. */
const WORTH_CUTTING = { mostPlaces: 16, leastChannels: 32 };

export function phaseRuns({ input, kernel, stride, dilation, padding }: Sliding, channels: number): PhaseRun[] {
  const cuts = input <= WORTH_CUTTING.mostPlaces * stride && channels >= WORTH_CUTTING.leastChannels;
  const common = greatestCommonDivisor(stride, dilation);
  const [tapStep, outputStep] = [stride / common, dilation / common];
  const termsFrom = (tap: number): number => Math.ceil((kernel - tap) / tapStep);
  const runs: PhaseRun[] = [];
  // Each of the first `tapStep` taps is the lowest of a phase of its own.
  for (let tap = 0, phases = 1; tap < Math.min(kernel, tapStep); tap += phases) {
    const terms = termsFrom(tap);
    if (dilation === 1) phases = (tap < kernel % stride ? kernel % stride : stride) - tap;
    const origin = tap * dilation - padding;
    const toEdge = stride * (Math.floor(origin / stride) + 1) - origin;
    if (cuts) phases = Math.min(phases, toEdge);
    const first = Math.ceil((1 - phases - origin) / stride);
    const places = Math.floor((input - 1 - origin) / stride) - first + 1;
    if (places <= 0) continue;
    const firstPosition = origin + first * stride;
    const firstTap = tap + (terms - 1) * tapStep;
    const firstOutput = first - (terms - 1) * outputStep;
    runs.push({ firstPosition, places, phases, terms, firstTap, tapStep, firstOutput, outputStep });
  }
  return runs;
}

/** The outputs that the runs read. */
export function outputsRead(runs: readonly PhaseRun[]): Extent {
  return enclosing(
    runs.map((run) => ({ start: run.firstOutput, length: run.places + (run.terms - 1) * run.outputStep })),
  );
}

/** The input, and whatever the runs fill around it. */
export function positionsFilled(runs: readonly PhaseRun[], { input, stride }: Sliding): Extent {
  const filled = runs.map((run) => ({ start: run.firstPosition, length: (run.places - 1) * stride + run.phases }));
  return enclosing([{ start: 0, length: input }, ...filled]);
}

function enclosing(extents: readonly Extent[]): Extent {
  const start = Math.min(...extents.map((extent) => extent.start));
  return { start, length: Math.max(...extents.map((extent) => extent.start + extent.length)) - start };
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
