const FINE_TICK_MS = 0.002;
/** Enough repeats to make rounding a small part of their time, even if most of it is JavaScript that is not counted. */
const COARSE_SAMPLE_MS = 10;

let tick: number | undefined;

/** How long to repeat a run for, so that the clock can time it: 0 in Node, and more in browsers, which round theirs. */
export function leastSampleMs(): number {
  tick ??= Math.min(...Array.from({ length: 20 }, nextTick));
  return tick < FINE_TICK_MS ? 0 : COARSE_SAMPLE_MS;
}

function nextTick(): number {
  const start = performance.now();
  let now = start;
  while (now === start) now = performance.now();
  return now - start;
}
