import { check, is, isPlainObject, type Type } from "@kindling/tensor/internal";

/** A number below 1 is a fraction of the loader, and one above 1 a count. For 1, write `"all"` or `{ batches: 1 }`. */
export type BatchLimit = number | "all" | { readonly batches: number };

/** The sum of its parts. */
export interface Duration {
  readonly days?: number;
  readonly hours?: number;
  readonly minutes?: number;
  readonly seconds?: number;
}

const SECONDS_IN: Readonly<Record<string, number>> = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };

export const duration: Type<Duration> = is.that("a duration such as { hours: 1, minutes: 30 }", isDuration);

export function isDuration(value: unknown): value is Duration {
  const parts = isPlainObject(value) ? Object.entries(value) : [];
  return parts.length > 0 && parts.every(([unit, n]) => Object.hasOwn(SECONDS_IN, unit) && is.nonNegative.accepts(n));
}

/** It throws, with `name`, if this is no duration. */
export function durationInSeconds(parts: Duration, name = "the duration"): number {
  return Object.entries(check("", name, parts, duration)).reduce((sum, [unit, n]) => sum + n * SECONDS_IN[unit], 0);
}

export const batchLimit: Type<BatchLimit> = is.that(
  'a fraction below 1, a whole number, "all" or { batches: n }',
  (limit) => {
    const count = isPlainObject(limit) && Object.keys(limit).length === 1 ? limit.batches : limit;
    return limit === "all" || isFraction(limit) || is.whole(0).accepts(count);
  },
);

export function isNone(limit: BatchLimit): boolean {
  return countOf("", limit, Number.MAX_SAFE_INTEGER) === 0;
}

export function isFraction(limit: unknown): limit is number {
  return typeof limit === "number" && limit > 0 && limit < 1;
}

/** How many batches `limit` stands for, in a loader of `length`, which is infinite if it is not known. */
export function countOf(name: string, limit: BatchLimit, length: number): number {
  if (limit === "all") return length;
  if (typeof limit === "object") return limit.batches;
  if (!isFraction(limit)) return limit;
  if (length < Infinity) return Math.floor(limit * length);
  throw new RangeError(`${name} is the fraction ${limit}, but the loader has no length. Give a number of batches.`);
}
