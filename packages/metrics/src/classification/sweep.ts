import { times, total } from "../core/numbers.ts";

/** For each threshold, from the highest down, how many positives and negatives score at least that. */
export interface Sweep {
  readonly thresholds: number[];
  readonly tps: number[];
  readonly fps: number[];
  readonly positives: number;
  readonly negatives: number;
}

/** Every distinct score is a threshold. `toProbability` must not change their order. */
export function exactSweep(positives: number[], negatives: number[], toProbability: (score: number) => number): Sweep {
  const [ups, downs] = [positives, negatives].map((scores) => new Float64Array(scores).sort().reverse());
  const [thresholds, tps, fps]: number[][] = [[], [], []];
  for (let tp = 0, fp = 0; tp < ups.length || fp < downs.length; ) {
    const score = Math.max(ups[tp] ?? -Infinity, downs[fp] ?? -Infinity);
    if (Number.isNaN(score)) throw new RangeError("some scores have no probability, as a softmax of theirs is NaN");
    while (ups[tp] === score) tp++;
    while (downs[fp] === score) fp++;
    thresholds.push(toProbability(score));
    tps.push(tp);
    fps.push(fp);
  }
  return { thresholds, tps, fps, positives: ups.length, negatives: downs.length };
}

/** The counts have a row for each class: its total, and then how many reach each of the rising `levels`. */
export function binnedSweep(
  positives: Float64Array,
  negatives: Float64Array,
  classes: number[],
  levels: number[],
): Sweep {
  const width = levels.length + 1;
  const [[allPositives, ...tps], [allNegatives, ...fps]] = [positives, negatives].map((counts) =>
    times(width, (level) => total(classes.map((index) => counts[index * width + level]))),
  );
  return {
    thresholds: levels.toReversed(),
    tps: tps.reverse(),
    fps: fps.reverse(),
    positives: allPositives,
    negatives: allNegatives,
  };
}

export function sigmoid(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}

export function softmaxInPlace(logits: Float64Array, width: number): void {
  for (let start = 0; start < logits.length; start += width) {
    const row = logits.subarray(start, start + width);
    const largest = row.reduce((a, b) => Math.max(a, b));
    const powers = row.map((logit) => Math.exp(logit - largest));
    // Summed in rising order, so that rows with the same logits in other places give exactly equal probabilities.
    const sum = total(powers.toSorted());
    row.set(powers.map((power) => power / sum));
  }
}
