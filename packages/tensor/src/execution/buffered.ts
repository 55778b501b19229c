import { type CompileOptions, OutOfMemoryError } from "@kindling/graph";
import { context } from "../core/context.ts";
import { runInScope } from "../core/scope.ts";
import { streams } from "./devices.ts";

/**
 * Runs `fn` in a scope with its ops buffered, then runs them as one plan, unless an enclosing call will.
 * If `fn` throws, what it had buffered still runs, as it would have eagerly.
 */
export function buffered<R>(caller: string, fn: () => R, options?: CompileOptions): R {
  if (context.buffering) return runInScope(caller, fn);
  context.buffering = true;
  try {
    return runInScope(caller, fn);
  } finally {
    context.buffering = false;
    flush(options);
  }
}

export function flush(options?: CompileOptions): void {
  let failure: unknown;
  for (let i = 0; i < streams.length; i++) {
    try {
      streams[i].flush(options);
    } catch (error) {
      failure ??= error;
    }
  }
  if (failure) throw withAdvice(failure);
}

export function withAdvice(error: unknown): unknown {
  if (!(error instanceof OutOfMemoryError)) return error;
  const advice = "Free tensors sooner by making them inside scope() or compile(), or use a smaller batch.";
  return new OutOfMemoryError(`${error.message.replace(/\.?$/, ".")} ${advice}`, { cause: error });
}
