import type { DataNumber, Expr } from "@kindling/graph";
import { context } from "../core/context.ts";
import { onRollback } from "../core/journal.ts";
import { afresh } from "../core/trace.ts";
import { dataNumber } from "../primitives/map.ts";

/** All that decides the random numbers to come. It can be stored as JSON. */
export interface RandomState {
  readonly seed: number;
  /** How many random ops have run since the seed was set. */
  readonly counter: number;
  /** How many data loaders have taken a seed from this one, if any. */
  readonly streams?: number;
}

let state: RandomState = { seed: Math.floor(Math.random() * 2 ** 48), counter: 0 };
let manual: { readonly seed?: number } = {};

/** Makes the random numbers to come the same on every run and on every device. */
export function manualSeed(seed: number): void {
  setRandomState({ seed, counter: 0 });
  const before = manual;
  manual = { seed };
  onRollback(() => {
    manual = before;
  });
}

/** A new object after each call of `manualSeed`. Before the first, it has no seed. */
export function lastManualSeed(): typeof manual {
  return manual;
}

/** Numbers a stream of random numbers on the host. They are counted apart, so that they change no random tensor. */
export function takeStream(): number {
  const { streams = 0 } = state;
  state = { ...state, streams: streams + 1 };
  return streams;
}

/** The random stream's seed and position, for `setRandomState`. */
export function getRandomState(): RandomState {
  return { ...state };
}

/** Continues the random stream from where `getRandomState` was called. */
export function setRandomState({ seed, counter, streams }: RandomState): void {
  if (!Number.isSafeInteger(seed)) throw new RangeError(`a seed must be a whole number, not ${seed}`);
  if (!Number.isSafeInteger(counter) || counter < 0) throw new RangeError(`${counter} is not a random counter`);
  advance(streams ? { seed, counter, streams } : { seed, counter });
}

function advance(next: RandomState): void {
  const [before, seeding] = [state, manual];
  state = next;
  onRollback(() => {
    if (manual === seeding) state = before;
  });
}

/** The two data numbers that set one random op apart from all others. */
export function nextKey(): [DataNumber, DataNumber] {
  const key = afresh(drawKey);
  context.batch?.drew(key);
  return key;
}

function drawKey(): [DataNumber, DataNumber] {
  const { seed, counter } = state;
  advance({ ...state, counter: counter + 1 });
  const words = [seed, Math.floor(seed / 2 ** 32), counter, Math.floor(counter / 2 ** 32)];
  const key = (start: number): DataNumber =>
    dataNumber(
      words.reduce((hash, word) => scrambleNumber((hash ^ word) + GOLDEN_RATIO), start),
      "int32",
    );
  return [key(0x243f6a88), key(0x13198a2e)];
}

/** 32 random bits for each i32 `position` under a key. Integer arithmetic only, so all devices agree. */
export function randomBits(position: Expr, key0: Expr, key1: Expr): Expr {
  return scramble(scramble(position.mul(GOLDEN_RATIO).add(key0)).xor(key1));
}

/** A float in [0, 1) from the top 24 of 32 random bits. */
export function unitFloat(bits: Expr): Expr {
  return bits
    .ushr(8)
    .cast("f32")
    .mul(2 ** -24);
}

export const GOLDEN_RATIO = 0x9e3779b9 | 0;
// The multipliers of MurmurHash3's finalizer.
const FIRST = 0x85ebca6b | 0;
const SECOND = 0xc2b2ae35 | 0;

function scramble(word: Expr): Expr {
  const a = word.xor(word.ushr(16)).mul(FIRST);
  const b = a.xor(a.ushr(13)).mul(SECOND);
  return b.xor(b.ushr(16));
}

/** MurmurHash3's finalizer, on the host. */
export function scrambleNumber(word: number): number {
  const a = Math.imul(word ^ (word >>> 16), FIRST);
  const b = Math.imul(a ^ (a >>> 13), SECOND);
  return b ^ (b >>> 16);
}
