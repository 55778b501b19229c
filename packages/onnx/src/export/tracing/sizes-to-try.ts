import type { Module } from "@kindling/nn";

/** A size for each dynamic axis. */
export type Sizes = readonly number[];

/** Every size is tried up to a limit, which is higher for a model of fewer ops, so that all take about as long. */
const EVERY = { steps: 20_000, least: 32, most: 1024 };
const POWERS = Array.from({ length: 17 }, (_, power) => 2 ** power);
/** Some models take only multiples of a size. */
const MULTIPLES = [2, 3, 4, 5, 6, 7, 8, 16, 64, 256];
const LARGEST_NAMED = 2 ** 20;
/** Resizing takes time for each row of an image, even without kernels. */
const LARGEST_OF_IMAGE = 4097;
const MOST_NAMED = 48;
const MIXTURES = 48;

/** The sizes at which a model must do the same, with those of each axis in rising order. Some come twice. */
export function sizesToTry(example: Sizes, isOfImage: readonly boolean[], module: Module, steps: number): Sizes[] {
  if (example.length === 0) return [];
  const every = Math.min(Math.max(EVERY.steps / (steps * example.length), EVERY.least), EVERY.most);
  const shared = [
    ...Array.from({ length: every }, (_, i) => i + 1),
    ...POWERS.flatMap((size) => [size, size + 1]),
    ...numbersIn(module).flatMap((size) => [size - 1, size, size + 1]),
  ];
  const pools = example.map((own) => [...new Set([...shared, ...MULTIPLES.map((n) => n * own)])].sort((a, b) => a - b));
  const alone = pools.flatMap((pool, axis) => pool.map((size) => example.with(axis, size)));
  const isModest = (sizes: Sizes): boolean =>
    sizes.every((size, axis) => !isOfImage[axis] || size <= Math.max(LARGEST_OF_IMAGE, 8 * example[axis]));
  if (example.length === 1) return alone.filter(isModest);

  let state = 1;
  const pick = (choices: Sizes): number => {
    state = (state * 48271) % (2 ** 31 - 1);
    return choices[state % choices.length];
  };
  // Together, the axes show what depends on their product, or on which is larger.
  const equal = [...pools[0].slice(0, 8), ...POWERS].map((size) => example.map(() => size));
  const scaled = MULTIPLES.map((n) => example.map((own) => n * own));
  const mixed = Array.from({ length: MIXTURES }, (_, i) =>
    example.map((own, axis) => {
      if (i % 3 === 0) return pick(pools[axis].slice(0, 16));
      return i % 3 === 1 ? own * pick(MULTIPLES) : pick([1, pick(POWERS), pick(pools[axis])]);
    }),
  );
  return [...alone, ...equal, ...scaled, ...mixed].filter(isModest);
}

/** The whole numbers in the source and the fields of a model's modules, which it may compare a size with. */
function numbersIn(root: Module): number[] {
  const [numbers, sources] = [new Set<number>(), new Set<unknown>()];
  for (const module of root.modules()) {
    for (let type = module.constructor; type.prototype; type = Object.getPrototypeOf(type)) sources.add(type);
    for (const value of Object.values(module)) {
      if (typeof value === "function") sources.add(value);
      else if (typeof value === "number") numbers.add(value);
    }
  }
  const written = [...sources].flatMap((source) => String(source).match(/\b\d[\d_]*(e\d+)?\b/g) ?? []);
  const all = new Set([...written.map((text) => Number(text.replaceAll("_", ""))), ...numbers]);
  return [...all].filter((n) => Number.isInteger(n) && n > EVERY.least && n <= LARGEST_NAMED).slice(0, MOST_NAMED);
}
