import { isRecord, nonNegative, type Rule, rule, show, wholeFrom } from "./checks.ts";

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

export const duration: Rule = rule("a duration such as { hours: 1, minutes: 30 }", isDuration);

export function isDuration(value: unknown): value is Duration {
  const parts = isRecord(value) ? Object.entries(value) : [];
  return parts.length > 0 && parts.every(([unit, n]) => Object.hasOwn(SECONDS_IN, unit) && nonNegative.accepts(n));
}

export function secondsOf(parts: Duration): number {
  return Object.entries(parts).reduce((sum, [unit, amount]) => sum + amount * SECONDS_IN[unit], 0);
}

export function checkLimit(name: string, limit: unknown): void {
  if (limit === 1) {
    throw new RangeError(`Trainer: ${name}: 1 could mean all batches or one batch. Write "all" or { batches: 1 }.`);
  }
  const count = isRecord(limit) && Object.keys(limit).length === 1 ? limit.batches : limit;
  if (limit === "all" || isFraction(limit) || wholeFrom(0).accepts(count)) return;
  throw new TypeError(
    `Trainer: ${name} must be a fraction below 1, a whole number, "all" or { batches: n }, not ${show(limit)}`,
  );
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
