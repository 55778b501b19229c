import type { Sizes } from "./sizes-to-try.ts";

/** A way in which sizes can change: an axis by itself, or some that the model needs in step, as ids and their mask. */
export interface Line {
  /** The axis whose size tells a place on the line. */
  readonly lead: number;
  /** How much each axis grows while the lead grows by 1. */
  readonly slopes: readonly number[];
}

/** The trials of a model so far. */
export interface Trials {
  /** Where the model has an answer, with the example first. */
  readonly worked: readonly Sizes[];
  /** Tries the model, unless it has been tried there. */
  works(sizes: Sizes): boolean;
}

/** Every set of these is tried, which doubles with each. */
export const MOST_TIED = 10;

export function lineOf(example: Sizes, axes: readonly number[], slope = (_axis: number): number => 1): Line {
  const lead = axes.reduce((least, axis) => (example[axis] < example[least] ? axis : least));
  return { lead, slopes: example.map((_, axis) => (axes.includes(axis) ? slope(axis) / slope(lead) : 0)) };
}

/** The example, moved along each line as far as its lead would go to have that size. */
export function along(example: Sizes, lines: readonly Line[], leads: Sizes): Sizes {
  return example.map((own, axis) =>
    Math.round(lines.reduce((size, { lead, slopes }, i) => size + slopes[axis] * (leads[i] - example[lead]), own)),
  );
}

export function isOn(example: Sizes, line: Line, sizes: Sizes): boolean {
  return along(example, [line], [sizes[line.lead]]).every((size, axis) => size === sizes[axis]);
}

/** The smallest sets of the `stuck` axes that can grow together, by one amount or in proportion. */
export function tiedLines(stuck: readonly number[], { worked: [example], works }: Trials): Line[] {
  const sets = Array.from({ length: 2 ** stuck.length }, (_, bits) => stuck.filter((_, i) => (bits >> i) & 1));
  const moves = (line: Line): boolean => {
    const own = example[line.lead];
    // The example may be the largest that the model takes. A size of 1 shows nothing, as it broadcasts.
    return [2 * own, own >> 1].some((size) => size > 1 && works(along(example, [line], [size])));
  };
  const lines: Line[] = [];
  const tryTogether = (axes: readonly number[]): void => {
    if (lines.some(({ slopes }) => slopes.every((slope, axis) => slope === 0 || axes.includes(axis)))) return;
    const line = [lineOf(example, axes), lineOf(example, axes, (axis) => example[axis])].find(moves);
    if (line) lines.push(line);
  };
  // Each set comes after those that it holds.
  for (const axes of sets) if (axes.length > 1) tryTogether(axes);
  // One that is left may follow an axis that does not need it, as when it broadcasts in the example.
  for (const left of stuck.filter((axis) => lines.every(({ slopes }) => slopes[axis] === 0))) {
    for (const other of example.keys()) if (!stuck.includes(other)) tryTogether([left, other]);
  }
  return lines;
}
