import { assertSynchronous, context, withGradMode } from "../core/context.ts";

/** Runs the synchronous `fn` without recording anything for `backward`. */
export function noGrad<R>(fn: () => R): R {
  return assertSynchronous("noGrad", withGradMode(false, fn));
}

/** Undoes an enclosing `noGrad` for the synchronous `fn`. */
export function enableGrad<R>(fn: () => R): R {
  return assertSynchronous("enableGrad", withGradMode(true, fn));
}

/** Whether ops are being recorded for `backward`; false inside `noGrad`. */
export function isGradEnabled(): boolean {
  return context.gradEnabled;
}
