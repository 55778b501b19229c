import { type Access, type LoopKernel, stagesOf } from "@kindling/graph";
import { ceilDiv, powerOfTwo, range } from "../../integers.ts";
import { Axes, fastestAxis, isVectorAlong, movedLast, reachOf } from "../../wgsl/axes.ts";
import { affinesOf, allowsOverhang } from "../../wgsl/point.ts";
import { THREADS } from "../../wgsl/shader.ts";
import type { Target } from "../target.ts";
import { type Cut, cutOf, maxParts } from "./parts.ts";

/** How the threads of a workgroup share the rows of a reduction. */
export interface RowLayout {
  readonly rows: Axes;
  readonly points: Axes;
  readonly cut: Cut;
  /** Neighbouring threads take neighbouring rows, as memory runs across the rows and not along them. */
  readonly across: boolean;
  /** Threads take four rows at once if `across`, and else four points. */
  readonly vectorAxis: number | undefined;
  /** Whether vectors of points reach over the ends of a part. */
  readonly overhang: boolean;
  /** The points, or vectors of points, in a part. */
  readonly steps: number;
  /** Threads for each row: a power of two. */
  readonly lanes: number;
  /** Workgroups for each part. */
  readonly blocks: number;
}

/** A row that takes each lane no more steps than this stays in registers between passes. */
export const HELD_STEPS = 4;

export function rowLayout(kernel: LoopKernel, target: Target): RowLayout {
  const { sizes, reduced } = kernel;
  const { passes, storesPerPoint } = stagesOf(kernel);
  const main = largest([...kernel.loads, ...kernel.stores], sizes);
  const fastest = main && fastestAxis(main, sizes);
  const across = fastest !== undefined && !reduced[fastest];
  const axesWhere = (isReduced: boolean): number[] => range(sizes.length).filter((axis) => reduced[axis] === isReduced);
  const rows = Axes.of(sizes, movedLast(axesWhere(false), fastest), affinesOf(kernel));
  const points = Axes.of(sizes, axesWhere(true), affinesOf(kernel));
  const cut = cutOf(kernel);

  const inner = (across ? rows : points).innermost;
  let vectorAxis: number | undefined;
  let overhang = false;
  if (inner && main && isVectorAlong(main, sizes, inner.axis)) {
    const whole = inner.size % 4 === 0 && (across ? (kernel.parts?.stride ?? 0) : cut.length) % 4 === 0;
    overhang =
      !whole && !across && points.rank === 1 && !storesPerPoint.includes(true) && allowsOverhang(kernel, inner.axis);
    if (whole || overhang) vectorAxis = inner.axis;
  }

  const rowSteps = rows.inQuads(vectorAxis);
  const steps = vectorAxis === undefined || across ? cut.length : ceilDiv(cut.length, 4);
  const deviceThreads = target.cores * 1024;
  const toFillDevice = powerOfTwo(deviceThreads / (rowSteps.count * cut.parts));
  // A small input is bound by the wait for each step, so it trades whole cache lines for more lanes.
  const sideBySide = vectorAxis !== undefined && rowSteps.count * cut.total <= 2 * deviceThreads ? 2 : 8;
  const lanes = across
    ? lanesAcross(steps, toFillDevice, rowSteps.count, sideBySide)
    : lanesAlong(steps, toFillDevice, passes);
  const blocks = ceilDiv(rowSteps.count, THREADS / lanes);
  return {
    rows: rowSteps,
    points: points.inQuads(vectorAxis),
    cut,
    across,
    vectorAxis,
    overhang,
    steps,
    lanes,
    blocks,
  };
}

/** Long sequential sums lose precision. */
const MAX_SERIAL_STEPS = 1024;

function lanesAlong(steps: number, toFillDevice: number, passes: number): number {
  if (steps <= HELD_STEPS) return 1;
  const toHoldRow = powerOfTwo(steps / HELD_STEPS);
  // One pass needs only enough lanes to read whole cache lines; more would add barriers.
  const wanted = passes > 1 ? toHoldRow : Math.min(toHoldRow, 32);
  return Math.min(THREADS, powerOfTwo(steps), Math.max(8, wanted, toFillDevice, powerOfTwo(steps / MAX_SERIAL_STEPS)));
}

function lanesAcross(steps: number, toFillDevice: number, rows: number, sideBySide: number): number {
  const toFillWorkgroup = THREADS / powerOfTwo(rows);
  const wanted = Math.max(toFillDevice, toFillWorkgroup, powerOfTwo(steps / MAX_SERIAL_STEPS));
  return Math.min(Math.max(THREADS / sideBySide, toFillWorkgroup), powerOfTwo(steps / 8), wanted);
}

function largest(accesses: readonly Access[], sizes: readonly number[]): Access | undefined {
  return accesses.toSorted((a, b) => reachOf(b, sizes) - reachOf(a, sizes))[0];
}

/** A second launch costs about as much as 32 steps of waiting for memory. */
export function splitReduction(kernel: LoopKernel, target: Target): number {
  const { steps, lanes, blocks } = rowLayout(kernel, target);
  const serial = steps / lanes;
  if (serial <= 32) return 1;
  const wanted = Math.max((target.cores * 8) / blocks, serial / MAX_SERIAL_STEPS);
  return Math.max(1, Math.floor(Math.min(wanted, serial / 8, maxParts(kernel))));
}
