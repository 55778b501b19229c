import type { Communicator } from "@kindling/tensor";
import { DataParallel } from "../data-parallel/data-parallel.ts";
import type { Host } from "./host.ts";

const SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** The means to stop each fit that is under way. */
const stops = new Set<() => void>();
let received: { readonly at: number; readonly status: number } | null = null;
/** Once it is set, the last fit to end ends the process. */
let exitStatus = 0;

function listener(signal: NodeJS.Signals): void {
  const status = signal === "SIGINT" ? 130 : 143;
  // Package managers pass on a signal that the terminal has already sent to the whole group.
  if (received?.status && performance.now() - received.at > 1000) process.exit(status);
  if (received) return;
  // A program with a handler of its own for SIGTERM decides itself when to exit.
  const exits = signal === "SIGINT" || process.listenerCount(signal) === 1;
  received = { at: performance.now(), status: exits ? status : 0 };
  for (const stop of stops) stop();
}

export const host: Host = {
  terminalWidth: (): number | null => (process.stderr.isTTY ? process.stderr.columns || 80 : null),
  write: (text: string): void => void process.stderr.write(text),
  dataParallel: (communicator: Communicator): DataParallel => new DataParallel(communicator),
  async interruptibly(
    fit: () => Promise<void>,
    stop: () => void,
    agree: (status: number) => Promise<number>,
  ): Promise<void> {
    // First, so that it counts a handler that runs only once.
    if (stops.size === 0) for (const signal of SIGNALS) process.prependListener(signal, listener);
    stops.add(stop);
    if (received) stop();
    try {
      await fit();
      const status = await agree(received?.status ?? 0);
      exitStatus ||= status;
    } finally {
      stops.delete(stop);
      if (stops.size === 0) {
        for (const signal of SIGNALS) process.off(signal, listener);
        received = null;
      }
    }
    if (!exitStatus) return;
    process.exitCode = exitStatus;
    if (stops.size === 0) process.exit();
    // Others are still saving, and a rejection here could end the process first.
    await new Promise(() => {});
  },
};
