import { context, within } from "../core/context.ts";

/** Runs the synchronous `fn` without recording anything for `backward`. */
export function noGrad<R>(fn: () => R): R {
  return within("noGrad", "gradEnabled", false, fn);
}

/** Undoes an enclosing `noGrad` for the synchronous `fn`. */
export function enableGrad<R>(fn: () => R): R {
  return within("enableGrad", "gradEnabled", true, fn);
}

/** Whether ops are being recorded for `backward`; false inside `noGrad`. */
export function isGradEnabled(): boolean {
  return context.gradEnabled;
}
