import { memoryOrder as orderOf, sizeOf } from "../record/layout.ts";

/**
 * What a compilation has relied on about sizes, strides and offsets, so that its result can serve other ones.
 *
 * While it simplifies and fuses, the compiler may copy such a number, rely on two being equal, and ask whether one
 * is 0 or 1. All else goes through a function of `derived` or `decided`, which notes the call here. Put other numbers in
 * their place, so that equal ones stay equal, 0 and 1 stay, and each noted call gives what it gave, and the compiler
 * would have made the same kernels of them. An offset is noted `asOffset`, and never taken for a size or a stride.
 */
export class SizeFacts {
  readonly #facts: Fact[] = [];
  readonly #byHash = new Map<number, Fact>();

  /** Notes what `compile` relies on. */
  during<R>(compile: () => R): R {
    const outer = noting;
    noting = this;
    try {
      return compile();
    } finally {
      noting = outer;
      this.#byHash.clear();
    }
  }

  /** Whether all still holds with these numbers in place of the old. It adds the numbers that follow from them. */
  holdFor(renaming: Renaming): boolean {
    return this.#facts.every(({ rule, args, result }) => {
      const now = renaming.apply(args);
      if (!renaming.isWhole) return false;
      return rule.givesSizes ? renaming.match(result, rule.fn(...now)) : areEqual(result, rule.fn(...now));
    });
  }

  /** @internal */
  note(rule: Rule, args: readonly Sizes[]): Sizes {
    const hash = hashOf(args, rule.id);
    const known = this.#byHash.get(hash);
    if (known?.rule === rule && areEqual(known.args, args)) return known.result;
    const fact = { rule, args, result: rule.fn(...args) };
    this.#facts.push(fact);
    this.#byHash.set(hash, fact);
    return fact.result;
  }
}

/** New numbers, by the old ones whose place they take. */
export class Renaming {
  /** False once it has been applied to a number that it does not know. */
  isWhole = true;
  readonly #numbers = new Map<number, number>().set(0, 0).set(1, 1);

  /** Whether `now` can take the place of `old`, as from then on it does. */
  match(old: Sizes, now: Sizes): boolean {
    if (typeof old === "number" && typeof now === "number") {
      const known = this.#numbers.get(old);
      if (known === undefined) this.#numbers.set(old, now);
      return known === undefined ? now !== 0 && now !== 1 : known === now;
    }
    if (!Array.isArray(old) || !Array.isArray(now)) return old === now;
    return old.length === now.length && old.every((each, i) => this.match(each, now[i]));
  }

  /** It gives `old` itself if nothing in it changes. */
  apply<S extends Sizes>(old: S): S {
    if (typeof old === "number") {
      const now = this.#numbers.get(old);
      if (now === undefined) this.isWhole = false;
      return (now ?? old) as S;
    }
    if (!Array.isArray(old)) return old;
    let result: Sizes[] = old;
    for (let i = 0; i < old.length; i++) {
      const now = this.apply(old[i]);
      if (now === old[i]) continue;
      if (result === old) result = old.slice();
      result[i] = now;
    }
    return result as Sizes as S;
  }
}

export type Sizes = number | boolean | null | readonly Sizes[];

interface Rule {
  readonly id: number;
  readonly fn: (...args: readonly Sizes[]) => Sizes;
  readonly givesSizes: boolean;
}

interface Fact {
  readonly rule: Rule;
  readonly args: readonly Sizes[];
  readonly result: Sizes;
}

let noting: SizeFacts | undefined;
let rules = 0;

function noted<F extends (...args: never[]) => Sizes>(fn: F, givesSizes: boolean): F {
  const rule = { id: ++rules, fn, givesSizes } as unknown as Rule;
  return ((...args: Sizes[]): Sizes => (noting ? noting.note(rule, args) : rule.fn(...args))) as unknown as F;
}

/** For a pure function from sizes to other sizes. Nobody may change its arguments or its result afterwards. */
export function derived<F extends (...args: never[]) => Sizes>(fn: F): F {
  return noted(fn, true);
}

/** The same for one whose result is a choice, such as a truth value or an order of axes. */
export function decided<F extends (...args: never[]) => Sizes>(fn: F): F {
  return noted(fn, false);
}

export const product: typeof sizeOf = derived(sizeOf);
export const memoryOrder: typeof orderOf = decided(orderOf);
const differ = decided((a: Sizes, b: Sizes) => !areEqual(a, b));

/** Sizes that differ may turn out equal in another tape, which this notes. */
export function areSame(a: Sizes, b: Sizes): boolean {
  return areEqual(a, b) || !differ(a, b);
}

/**
 * Offsets are renamed apart from sizes, by being kept between the whole numbers. A long `stack` has every small number
 * as an offset, and a length that had to change along with one of those could not change at all.
 */
export function asOffset(offset: number): number {
  return offset && offset + 0.5;
}

export const offsetOf: (noted: number) => number = Math.floor;

/** A size or an offset that may not change. */
export function fixed(number: number): number {
  noting?.note({ id: 0, fn: () => [number, asOffset(number)], givesSizes: true }, []);
  return number;
}

function hashOf(sizes: Sizes, start: number): number {
  if (typeof sizes !== "object" || !sizes) return (Math.imul(start ^ Number(sizes), 0x9e3779b1) ^ (start >> 15)) >> 1;
  let hash = start + sizes.length;
  for (let i = 0; i < sizes.length; i++) hash = hashOf(sizes[i], hash);
  return hash;
}

function areEqual(a: Sizes, b: Sizes): boolean {
  if (a === b) return true;
  if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!areEqual(a[i], b[i])) return false;
  return true;
}
