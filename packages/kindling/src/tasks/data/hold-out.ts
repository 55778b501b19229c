import { randomSplit } from "@kindling/data";

/** What splitting needs to know of an example. */
export interface Keyed {
  /** The same for examples that are the same. */
  readonly key: string;
  readonly label?: string;
}

export interface Split<E> {
  readonly train: readonly E[];
  readonly validation: readonly E[];
}

const FEWEST_EXAMPLES = 4;
const [USUAL_FEWEST, MOST] = [50, 2000];

/**
 * Holds out a tenth: up to a fifth of a small set, and 2,000 at most. Classes keep their proportions, each stays in
 * training, and copies of an example stay together, as the score would otherwise reward remembering them.
 */
export function holdOut<E extends Keyed>(examples: readonly E[], seed: number, note: (text: string) => void): Split<E> {
  if (examples.length < FEWEST_EXAMPLES) {
    throw new Error(
      `the data has ${examples.length} examples. Training and validating need ${FEWEST_EXAMPLES} or more.`,
    );
  }
  const copies = new Map<string, E[]>();
  for (const example of examples) {
    if (!copies.get(example.key)?.push(example)) copies.set(example.key, [example]);
  }
  const classes = new Set(examples.map(({ label }) => label)).size;
  const repeats = copies.size < examples.length && copies.size < Math.max(FEWEST_EXAMPLES, 2 * classes);
  if (repeats)
    note(`Only ${copies.size} examples differ, so validation repeats those of training and its score is too good.`);
  const groups = repeats ? examples.map((example) => [example]) : [...copies.values()];
  const { length } = groups;
  const count = Math.min(MOST, Math.max(Math.round(length / 10), Math.min(Math.ceil(length / 5), USUAL_FEWEST)));
  const stratify = groups.map(([{ label = "" }]) => label);
  const [train, held] = randomSplit(groups, [length - count, count], { seed, stratify }).map(({ indices }) =>
    Array.from(indices, (index) => groups[index]).flat(),
  );
  const learnt = new Set(train.map(({ label }) => label));
  const validation = held.filter(({ label }) => learnt.has(label));
  if (validation.length === 0)
    throw new Error("the classes have too few examples to hold any out. Give each 5 or more.");
  return { train: train.concat(held.filter(({ label }) => !learnt.has(label))), validation };
}
