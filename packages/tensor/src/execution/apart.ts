import { type Device, streamOf } from "../core/devices.ts";

/**
 * Runs `fn` so that, should its work fail on a GPU, no other work fails with it. No read throws that failure either:
 * `failure` gives it, and what `fn` computed must then not be used. The CPU throws at once, as ever.
 */
export function apart<R>(device: Device, fn: () => R): { result: R; failure?: Promise<Error | undefined> } {
  const end = streamOf(device).backend.setApart?.();
  try {
    return { result: fn(), failure: end?.() };
  } catch (error) {
    void end?.();
    throw error;
  }
}
