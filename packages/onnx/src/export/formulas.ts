import { float, int, type Size, type Value } from "./graph/value.ts";
import { bendsOf } from "./tracing/bends.ts";

/** A number as it was in each trial. */
type Trials = readonly number[];

/** A whole number that the file can compute. */
interface Term {
  readonly trials: Trials;
  value(): Value;
}

/** A function that makes a fraction linear in a size, and its inverse in the file. */
const CURVES: readonly (readonly [straighten: (y: number) => number, restore: (x: Value) => Value])[] = [
  [(y) => y, (x) => x],
  [(y) => 1 / y, (x) => x.op("Reciprocal")],
  [(y) => y * y, (x) => x.op("Sqrt")],
  [(y) => 1 / (y * y), (x) => x.op("Sqrt").op("Reciprocal")],
  [Math.exp, (x) => x.op("Log")],
  [(y) => 2 ** y, (x) => x.op("Log").div(Math.LN2)],
];
/** A fraction may have passed through float32. */
const TOLERANCE = 1e-6;
/** For a model that takes only some sizes, so that they do not show where a quotient steps. */
const DIVISORS = [...Array.from({ length: 63 }, (_, i) => i + 2), 100, 128, 256, 512, 1000, 1024];
/** On fewer sizes past its corner, a formula with `min` would fit a mere step too. */
const FEWEST_PAST_CORNER = 3;

/** Finds how the numbers that a model hands to ops follow from the sizes of its tensors. */
export class Formulas {
  readonly #sizes: Term[] = [];
  readonly #known = new Map<string, Value>();

  /** A tensor's size, which `read` takes from it unless an earlier one has the same. */
  size(trials: Trials, read: () => Value): Size {
    if (isFixed(trials)) return trials[0];
    const key = trials.join();
    const value = this.#known.get(key) ?? read();
    if (!this.#sizes.some((size) => size.value() === value)) this.#sizes.push({ trials, value: (): Value => value });
    this.#known.set(key, value);
    return value;
  }

  /** The simplest formula that gives the number in every trial, or null. */
  find(trials: Trials): Size | null {
    if (isFixed(trials)) return trials[0];
    const key = trials.join();
    const value =
      this.#known.get(key) ?? (trials.every(Number.isSafeInteger) ? this.#whole(trials) : this.#fraction(trials));
    if (value) this.#known.set(key, value);
    return value;
  }

  #whole(trials: Trials): Value | null {
    for (const terms of this.#candidates(trials)) {
      const value = combination(trials, terms);
      if (value) return value;
    }
    return null;
  }

  /** One or two terms at a time, the simplest first. */
  *#candidates(wanted: Trials): Generator<readonly Term[]> {
    const sizes = this.#sizes;
    const simple = [...sizes, ...products(sizes, sizes)];
    for (const term of simple) yield [term];
    yield* pairs(sizes);
    for (const term of products(simple.slice(sizes.length), sizes)) yield [term];
    yield* pairs(simple);
    for (const size of sizes) {
      for (const term of bent(size, sizes, wanted)) yield* [[term], [term, size]];
    }
  }

  #fraction(trials: Trials): Value | null {
    const sign = trials.some((y) => y > 0) ? 1 : -1;
    const pairs = products(this.#sizes, this.#sizes);
    for (const term of [...this.#sizes, ...pairs, ...products(pairs, this.#sizes)]) {
      for (const [index, [straighten, restore]] of CURVES.entries()) {
        // Squaring loses the sign.
        if (index > 1 && trials.some((y) => sign * y < 0)) break;
        const line = lineThrough(
          term,
          trials.map((y) => straighten(sign * y)),
          index > 3 ? 20 : 1,
        );
        if (line) return restore(line).mul(sign);
      }
    }
    return null;
  }
}

function isFixed(trials: Trials): boolean {
  return trials.every((number) => number === trials[0] || Object.is(number, trials[0]));
}

function joined(a: Term, b: Term, of: (x: number, y: number) => number, op: string): Term {
  return { trials: a.trials.map((x, i) => of(x, b.trials[i])), value: () => a.value().op(op, b.value()) };
}

function products(left: readonly Term[], right: readonly Term[]): Term[] {
  return left.flatMap((a, i) => right.slice(left === right ? i : 0).map((b) => joined(a, b, (x, y) => x * y, "Mul")));
}

function* pairs(terms: readonly Term[]): Generator<Term[]> {
  for (const [i, a] of terms.entries()) for (const b of terms.slice(i + 1)) yield [a, b];
}

/** What `Math.min`, `Math.max`, `Math.floor`, `Math.ceil` and `%` make of a size, up to a linear function. */
function* bent(size: Term, sizes: readonly Term[], wanted: Trials): Generator<Term> {
  const { trials, value } = size;
  for (const other of sizes) yield* [joined(size, other, Math.min, "Min"), joined(size, other, Math.max, "Max")];
  const distinct = [...new Set(trials)];
  for (const corner of new Set([...trials, ...wanted, ...wanted.map((y, i) => trials[i] - y)])) {
    const past = distinct.filter((x) => x > corner).length;
    if (past < FEWEST_PAST_CORNER || distinct.length - past < Math.min(corner, FEWEST_PAST_CORNER)) continue;
    yield { trials: trials.map((x) => Math.min(x, corner)), value: () => value().min(corner) };
  }
  const quotient = (divisor: number, added: number): Term => ({
    trials: trials.map((x) => Math.floor((x + added) / divisor)),
    value: () => value().add(added).div(divisor),
  });
  const [first, second] = bendsOf(trials, wanted);
  if (second && first[1] - first[0] === 1 && second[1] - second[0] === 1) {
    const divisor = second[0] - first[0];
    const stairs = quotient(divisor, divisor - 1 - (first[0] % divisor));
    // The first step may be a long one, as in `Math.max(1, n >> 2)`.
    const lowest = stairs.trials[trials.indexOf(first[0])];
    yield* [stairs, { trials: stairs.trials.map((y) => Math.max(y, lowest)), value: () => stairs.value().max(lowest) }];
  }
  for (const divisor of DIVISORS) {
    for (const added of new Set([0, 1, divisor >> 1, divisor - 1])) yield quotient(divisor, added);
  }
}

/** `a * s + b * t + c` in whole numbers, if that is what is wanted. */
function combination(wanted: Trials, [s, t]: readonly Term[]): Value | null {
  const change = (trials: Trials, i: number): number => trials[i] - trials[0];
  const [ys, ss, ts] = [wanted, s.trials, (t ?? s).trials];
  const i = ss.findIndex((x) => x !== ss[0]);
  const cross = (p: Trials, q: Trials, j: number): number => change(p, i) * change(q, j) - change(p, j) * change(q, i);
  const j = t ? ss.findIndex((_, j) => cross(ss, ts, j) !== 0) : 0;
  if (i < 0 || j < 0) return null;
  const b = t ? cross(ss, ys, j) / cross(ss, ts, j) : 0;
  const a = (change(ys, i) - b * change(ts, i)) / change(ss, i);
  const c = ys[0] - a * ss[0] - b * ts[0];
  if (!Number.isInteger(a) || !Number.isInteger(b) || ys.some((y, k) => y !== a * ss[k] + b * ts[k] + c)) return null;
  return s
    .value()
    .mul(a)
    .add(t ? t.value().mul(b) : int(0))
    .add(c);
}

/** `a * term + b`, if that is what is wanted. `slack` allows for what straightening did to the rounding. */
function lineThrough({ trials, value }: Term, wanted: Trials, slack: number): Value | null {
  const [low, high] = [Math.min(...trials), Math.max(...trials)].map((x) => trials.indexOf(x));
  const slope = (wanted[high] - wanted[low]) / (trials[high] - trials[low]);
  const lines = [
    [wanted[high] / trials[high], 0],
    [slope, wanted[low] - slope * trials[low]],
  ];
  const fits = ([a, b]: number[]): boolean =>
    wanted.every((y, i) => Number.isFinite(y) && Math.abs(a * trials[i] + b - y) <= slack * TOLERANCE * Math.abs(y));
  const line = lines.find(fits);
  return line ? float(value()).mul(line[0]).add(line[1]) : null;
}
