import { nextMacrotask } from "@kindling/tensor/internal";

// A step on the CPU blocks this thread. Work on other threads goes on meanwhile, but only if it has got there, and
// reading a file and its header takes several turns of the event loop. So a loader lets those turns pass first.

/** Pieces of work that began together. It takes no more once one of them is ready. */
interface Wave {
  readonly preparing: Set<object>;
  readonly allReady: Promise<void>;
  readonly release: () => void;
  isOpen: boolean;
}

/** A read that takes longer, as from a stalled mount, holds up nothing but what needs it. */
const LONGEST_WAIT_MILLISECONDS = 1000;

let latest: Wave | undefined;

/**
 * Runs `work`, which awaits `ready` before it gives its long part to another thread. That resolves when its whole wave
 * is ready, since a straggler's short turns would each queue behind all the long parts.
 */
export async function inBackground<T>(work: (ready: () => Promise<void>) => Promise<T>): Promise<T> {
  const wave = latest?.isOpen ? latest : newWave();
  const ready = (): Promise<void> => {
    wave.isOpen = false;
    wave.preparing.delete(ready);
    if (wave.preparing.size === 0) wave.release();
    return wave.allReady;
  };
  latest = wave;
  wave.preparing.add(ready);
  try {
    return await work(ready);
  } finally {
    void ready();
  }
}

/** Takes in what other threads have finished, and resolves once the work that follows from it needs this one no more. */
export async function backgroundStarted(): Promise<void> {
  if (!latest) return;
  await nextMacrotask();
  await latest.allReady;
}

function newWave(): Wave {
  let release = (): void => {};
  const allReady = new Promise<void>((resolve) => {
    const timer = setTimeout(resolve, LONGEST_WAIT_MILLISECONDS);
    release = (): void => {
      clearTimeout(timer);
      resolve();
    };
  });
  return { preparing: new Set(), allReady, release, isOpen: true };
}
