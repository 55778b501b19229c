import { checkOptions, is, lastManualSeed } from "@kindling/tensor/internal";
import { Random } from "../random.ts";
import { nthSeed } from "../seeds.ts";
import { type Subset, subset } from "./compose.ts";
import { asDataset, derivedFrom, type Indexed } from "./dataset.ts";
import { apportion, shareOut } from "./shares.ts";

export interface SplitOptions {
  /** By default the one set by `manualSeed`, or else 0. To split as many samples again takes the next that follows. */
  readonly seed?: number;
  /** A class for each sample. Every part then has the classes in nearly the proportions of the whole. */
  readonly stratify?: ArrayLike<number | bigint | string | boolean>;
}

/** Deals the samples at random into parts. `sizes` are fractions that sum to 1, or counts that sum to the length. */
export function randomSplit<S, const Sizes extends readonly number[]>(
  source: Indexed<S>,
  sizes: Sizes,
  options: SplitOptions = {},
): { -readonly [K in keyof Sizes]: Subset<S> } {
  const rules = { seed: is.optional(is.integer), stratify: is.optional(is.anything) };
  const { seed: given, stratify } = checkOptions("randomSplit", options, rules);
  const { length } = asDataset(source);
  if (stratify && stratify.length !== length) {
    throw new RangeError(`randomSplit: stratify has ${stratify.length} classes for ${length} samples`);
  }
  const counts = countsOf(sizes, length);
  const seed = given ?? splitSeed(length);
  const parts = counts.map((): number[] => []);
  const classes = groups(new Random(seed).permutation(length), stratify);
  const classSizes = classes.map((members) => members.length);
  shareOut(classSizes, counts).forEach((shares, index) => {
    let dealt = 0;
    shares.forEach((count, part) => {
      for (let i = 0; i < count; i++) parts[part].push(classes[index][dealt++]);
    });
  });
  const mixed = (indices: number[], part: number): Uint32Array =>
    new Random(seed)
      .fork(part)
      .permutation(indices.length)
      .map((i) => indices[i]);
  const chosen = given === undefined ? [{ seed, manual: lastManualSeed().seed }] : [];
  const subsets = parts.map((indices, part) => derivedFrom(subset(source, mixed(indices, part)), [source], chosen));
  return subsets as { [K in keyof Sizes]: Subset<S> };
}

/** For each call of `manualSeed`, how often each number of samples has been split since. */
const splitCounts = new WeakMap<object, Map<number, number>>();
let runs = 0;

/** The seed of a split follows from the splits like it alone, so that other changes to a program move no sample. */
function splitSeed(samples: number): number {
  const manual = lastManualSeed();
  const { seed = 0 } = manual;
  if (runs > 0) return seed;
  const counts = splitCounts.get(manual) ?? new Map<number, number>();
  const earlier = counts.get(samples) ?? 0;
  splitCounts.set(manual, counts.set(samples, earlier + 1));
  return nthSeed(seed, earlier);
}

/** A trainer calls the same code for each stage and epoch, and again to resume. It must split alike each time. */
export async function withStableSplits<R>(run: () => Promise<R>): Promise<R> {
  runs++;
  try {
    return await run();
  } finally {
    runs--;
  }
}

function countsOf(sizes: readonly number[], length: number): number[] {
  const sum = sizes.reduce((total, size) => total + size, 0);
  if (sizes.every((size) => size >= 0)) {
    if (sum === length && sizes.every(Number.isInteger)) return [...sizes];
    if (Math.abs(sum - 1) < 1e-9) return apportion(length, sizes);
  }
  throw new RangeError(
    `randomSplit: [${sizes.join(", ")}] must be fractions that sum to 1 or counts that sum to ${length}`,
  );
}

/** The smallest first: they have the most to lose from the rounding of others. */
function groups(order: Uint32Array, classes: ArrayLike<unknown> | undefined): number[][] {
  const byClass = new Map<unknown, number[]>();
  for (const index of order) {
    const members = byClass.get(classes?.[index]);
    if (members) members.push(index);
    else byClass.set(classes?.[index], [index]);
  }
  return [...byClass.values()].sort((a, b) => a.length - b.length);
}
