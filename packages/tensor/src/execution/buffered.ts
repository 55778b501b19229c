import { type CompileOptions, OutOfMemoryError } from "@kindling/graph";
import { context } from "../core/context.ts";
import { streams } from "../core/devices.ts";
import { withDeepStack } from "../core/errors.ts";
import { Journal } from "../core/journal.ts";
import { runInScope } from "../core/scope.ts";

/** Most ops change no state, and so hand their journal on. */
let unused: Journal | null = null;

/**
 * Runs `fn` in a scope with its ops buffered, then runs them as one plan, unless an enclosing call will.
 * If `fn` or the plan fails, the state that it changed is put back.
 */
export function buffered<R>(caller: string, fn: () => R, options?: CompileOptions): R {
  if (context.buffering) return runInScope(caller, fn);
  // The journal of a transaction that this call is a part of.
  const enclosing = context.journal?.isOpen ? context.journal : null;
  let journal = unused ?? new Journal();
  unused = null;
  try {
    const result = runInScope(caller, fn, journal);
    // A synchronous read failed, and `fn` caught the error and went on.
    if (journal.failure) throw journal.failure.error;
    if (enclosing && !(enclosing.isEnding && caller === "compile")) {
      runBuffered(enclosing, options);
      enclosing.absorb(journal);
      return result;
    }
    enclosing?.absorb(journal);
    journal = enclosing ?? journal;
    if (!journal.isEmpty) offerOldValues(journal);
    runBuffered(journal, options);
    if (!enclosing && journal.isEmpty) unused = journal;
    else journal.commit();
    return result;
  } catch (error) {
    journal.rollBack(error);
    runLeftovers();
    throw error;
  }
}

/** Runs what has been buffered so far, for a synchronous read. */
export function flush(): void {
  const journal = context.journal as Journal;
  try {
    runBuffered(journal);
  } catch (error) {
    journal.failure ??= { error };
    throw error;
  }
}

function runBuffered(journal: Journal, options?: CompileOptions): void {
  for (let i = 0; i < streams.length; i++) {
    const stream = streams[i];
    if (stream.inFlight && !journal.isEmpty && !stream.buffersOnlyConstants) journal.dependOn(stream);
    try {
      stream.flush(options);
    } catch (error) {
      throw withAdvice(error);
    }
  }
}

function offerOldValues(journal: Journal): void {
  const busy = streams.filter((stream) => stream.buffered > 0);
  if (busy.length === 1) journal.offerOldValues(busy[0]);
}

/** A function that threw may have kept tensors, or begun to read them. Those still get their values if they can. */
function runLeftovers(): void {
  for (const stream of streams.slice()) {
    try {
      stream.flush();
    } catch {
      // They say why when they are used, and the first error is the one to throw.
    }
  }
}

export function withAdvice(error: unknown): unknown {
  if (!(error instanceof OutOfMemoryError)) return error;
  const advice = "Free tensors sooner by making them inside scope() or compile(), or use a smaller batch.";
  return withDeepStack(() => new OutOfMemoryError(`${error.message.replace(/\.?$/, ".")} ${advice}`, { cause: error }));
}
