import { Explanation, type Profile, Profiler, type Run, type Stream } from "@kindling/graph";
import { context } from "../core/context.ts";
import { streams } from "../core/devices.ts";
import { runInScope } from "../core/scope.ts";

/**
 * Runs the synchronous `fn` in a scope, and tells what its plans were: `explain(() => step(x, y))`.
 * What `fn` does really happens, so explaining a training step trains.
 */
export function explain(fn: () => unknown): Explanation {
  assertNotBuffering("explain");
  const runs: Run[] = [];
  const stop = observeRuns((run) => runs.push(run));
  try {
    runInScope("explain", () => {
      const result = fn();
      return result instanceof Promise ? result : null;
    });
  } finally {
    stop();
  }
  return new Explanation(runs);
}

/** Runs `fn`, which may be async, and times each kernel that starts meanwhile, with the ops and layers it came from. */
export async function profile(fn: () => unknown): Promise<Profile> {
  assertNotBuffering("profile");
  const profiler = new Profiler();
  const used = new Set<Stream>();
  const stop = observeRuns((run, stream) => {
    used.add(stream);
    profiler.observe(run);
  });
  try {
    await fn();
  } finally {
    stop();
  }
  // Not every stream: a device that was lost earlier would reject.
  await Promise.all([...used].map((stream) => stream.synchronize()));
  return profiler.finish();
}

/** Calls `observer` with each run before it starts, until the returned function is called. */
export function observeRuns(observer: (run: Run, stream: Stream) => void): () => void {
  const stops = streams.map((stream) => {
    const { observers } = stream;
    const notify = (run: Run): void => observer(run, stream);
    observers.push(notify);
    return (): void => void observers.splice(observers.indexOf(notify), 1);
  });
  return (): void => {
    for (const stop of stops) stop();
  };
}

function assertNotBuffering(caller: string): void {
  if (context.buffering) throw new Error(`${caller}: call it around a compiled function, not inside one`);
}
