import { nextMacrotask } from "@kindling/tensor/internal";

// A step on the CPU blocks this thread. Work on other threads goes on meanwhile, but only if it has got there, and
// reading a file and its header takes several turns of the event loop. So a loader lets those turns pass first.

/** Made at the first use, so that a program without such work never waits. */
let starting: Set<Promise<void>> | undefined;

/** Runs `work`, which calls `handedOver` once its long part is with another thread. */
export async function inBackground<T>(work: (handedOver: () => void) => Promise<T>): Promise<T> {
  let handedOver = (): void => {};
  const start = new Promise<void>((resolve) => {
    handedOver = (): void => {
      starting?.delete(start);
      resolve();
    };
  });
  starting ??= new Set();
  starting.add(start);
  try {
    return await work(handedOver);
  } finally {
    handedOver();
  }
}

/** Takes in what other threads have finished, and resolves once the work that follows from it needs this one no more. */
export async function backgroundStarted(): Promise<void> {
  if (!starting) return;
  await nextMacrotask();
  await Promise.all(starting);
}
