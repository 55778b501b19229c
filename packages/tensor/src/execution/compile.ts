import { type CompileOptions as PlanOptions, type Run, SCHEDULES } from "@kindling/graph";
import { context, PRECISIONS, type Precision, within, withPrecision } from "../core/context.ts";
import { memosOf } from "../core/memos.ts";
import { checkOptions } from "../options/check.ts";
import * as is from "../options/is.ts";
import { buffered } from "./buffered.ts";
import { observeRuns } from "./inspect.ts";

export interface CompileOptions extends PlanOptions {
  /** The precision of matrix products and convolutions; by default, that of the caller. */
  readonly precision?: Precision;
}

const OPTIONS = {
  precision: is.optional(is.oneOf(...PRECISIONS)),
  schedule: is.optional(is.oneOf(...SCHEDULES)),
  fuse: is.optional(is.boolean),
};

/** A function that compiles anew this many calls in a row is probably doing so for ever. */
const MISSES_BEFORE_WARNING = 24;

/**
 * Makes `fn` faster and leaner without changing what it means. Its JavaScript runs on every call; its ops are
 * buffered, then fused and run as one cached plan. Like `scope`, it frees the tensors that `fn` neither returns
 * nor keeps. `fn` must be synchronous. Inside another compiled function it joins that one's plan.
 *
 * A call happens whole or not at all: if it fails, what it assigned, gradients and the random state are as they were.
 */
export function compile<This, Args extends unknown[], R>(
  fn: (this: This, ...args: Args) => R,
  options: CompileOptions = {},
): (this: This, ...args: Args) => R {
  if (typeof fn !== "function") throw new TypeError(`compile: expected a function, not ${typeof fn}`);
  const { precision, schedule, fuse } = checkOptions("compile", options, OPTIONS);
  const watch = missWatcher(fn.name);
  return function (this: This, ...args: Args): R {
    const call = (): R => within("memos", context.memos ?? memosOf(watch), () => fn.apply(this, args));
    const body = precision ? (): R => withPrecision(precision, call) : call;
    if (context.buffering) return buffered("compile", body);
    const stop = observeRuns(watch);
    try {
      return buffered("compile", body, { schedule, fuse });
    } finally {
      stop();
    }
  };
}

function missWatcher(name: string): (run: Run) => void {
  let misses = 0;
  let previous: Run | null = null;
  return (run: Run): void => {
    if (misses >= MISSES_BEFORE_WARNING) return;
    misses = run.wasFused ? misses + 1 : 0;
    if (misses === MISSES_BEFORE_WARNING && previous) {
      console.warn(
        `kindling: ${name ? `compile(${name})` : "a compiled function"} needed a new plan ${misses} times in a row, ` +
          `which is slow. The last time, ${run.differenceFrom(previous)}. Keep to a few sequences of ops.`,
      );
    }
    previous = run.wasFused && misses < MISSES_BEFORE_WARNING ? run : null;
  };
}
