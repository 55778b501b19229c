import type { Signature } from "@kindling/dispatch";
import { type Watcher, within } from "../core/context.ts";
import { streams } from "../core/devices.ts";
import { runInScope } from "../core/scope.ts";
import { buffered } from "./buffered.ts";

/**
 * Calls `fn` for a watcher to see, as a step that is then undone. No kernel runs, so tensors of any size cost nothing.
 * Only if `fn` keeps a tensor, and `mayCompute`, do its ops run, so that a cache is not left without values.
 */
export function rehearse(watcher: Watcher, fn: () => void, mayCompute: boolean): void {
  const ended = new Error("it was only rehearsed, for an export");
  try {
    buffered("rehearse", () => {
      try {
        runInScope("rehearse", () => within("watcher", watcher, fn));
      } finally {
        for (const stream of streams) stream.discard(ended, mayCompute);
      }
      throw ended;
    });
  } catch (error) {
    if (error !== ended) throw error;
  }
}

/** A call's arguments as the op's implementation gets them: one value for each, and then the complete options. */
export function boundArguments(signature: Signature, args: readonly unknown[]): unknown[] {
  const bound = [...args];
  signature.bind(bound);
  return bound.slice(0, signature.args.length + 1);
}
