import { bendsOf } from "./bends.ts";
import { along, isOn, type Line, lineOf, MOST_TIED, type Trials, tiedLines } from "./lines.ts";
import type { Sizes } from "./sizes-to-try.ts";

/** An axis that a constant has frozen still works at that constant, and at 1, which broadcasts. */
export const FEWEST_SIZES = 3;

/** What is known of a model while it is being tried. */
export interface Findings extends Trials {
  readonly failed: readonly { readonly sizes: Sizes }[];
  /** Each number that the model uses, as it was wherever the model worked. */
  readonly numbers: readonly (readonly number[])[];
}

/**
 * Tries a model at the sizes that `choose` gives for some of its axes, and then at those that its answers call for.
 * It returns the axes that cannot change alone, if they are too many to find out how they can.
 */
export function explore(findings: Findings, choose: (axes: readonly number[]) => Sizes[]): number[] {
  const { worked, works } = findings;
  const [example] = worked;
  const tryAlong = (lines: readonly Line[]): void => {
    for (const leads of choose(lines.map(({ lead }) => lead))) works(along(example, lines, leads));
  };
  const alone = example.map((_, axis) => lineOf(example, [axis]));
  tryAlong(alone);
  const free = alone.filter((line) => worked.filter((sizes) => isOn(example, line, sizes)).length >= FEWEST_SIZES);
  const stuck = alone.filter((line) => !free.includes(line)).map(({ lead }) => lead);
  if (stuck.length > MOST_TIED) return stuck;
  const tied = tiedLines(stuck, findings);
  if (tied.length > 0) tryAlong([...free, ...tied]);
  for (const line of [...alone, ...tied]) {
    tryLargest(line, findings);
    tryBends(line, findings);
  }
  return [];
}

/** Up to the largest size that the model takes, if it has one. */
function tryLargest(line: Line, { worked, failed, works }: Findings): void {
  const [example] = worked;
  const placesOf = (all: readonly Sizes[]): number[] =>
    all.filter((sizes) => isOn(example, line, sizes)).map((sizes) => sizes[line.lead]);
  let low = Math.max(...placesOf(worked));
  let high = Math.min(...placesOf(failed.map(({ sizes }) => sizes)).filter((size) => size > low));
  while (high < Infinity && high - low > 1) {
    const middle = (low + high) >> 1;
    if (works(along(example, [line], [middle]))) low = middle;
    else high = middle;
  }
}

/** Finds the very sizes at which each whole number takes its first two steps. Without them, many formulas would fit. */
function tryBends(line: Line, { worked, numbers, works }: Findings): void {
  const [example] = worked;
  const varying = numbers.filter((each) => each.some((y) => y !== each[0]) && each.every(Number.isSafeInteger));
  const trialsOnLine = (): number[] => [...worked.keys()].filter((trial) => isOn(example, line, worked[trial]));
  let trials = trialsOnLine();
  for (const each of new Map(varying.map((each) => [each.join(), each])).values()) {
    for (;;) {
      const bends = bendsOf(
        trials.map((trial) => worked[trial][line.lead]),
        trials.map((trial) => each[trial]),
      );
      const gap = bends.slice(0, 2).find(([low, high]) => high - low > 1);
      if (!gap || !works(along(example, [line], [(gap[0] + gap[1]) >> 1]))) break;
      trials = trialsOnLine();
    }
  }
}
