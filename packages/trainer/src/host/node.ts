import type { Host } from "./host.ts";

const INTERRUPTED = 130;

export const host: Host = {
  terminalWidth: (): number | null => (process.stderr.isTTY ? process.stderr.columns || 80 : null),
  write: (text: string): void => void process.stderr.write(text),
  onInterrupt(handler: () => void): () => void {
    let firstAt: number | null = null;
    const listener = (): void => {
      // Package managers pass on a signal that the terminal has already sent to the whole group.
      if (firstAt !== null && performance.now() - firstAt > 1000) host.exitInterrupted();
      if (firstAt !== null) return;
      firstAt = performance.now();
      handler();
    };
    process.on("SIGINT", listener);
    return (): void => void process.off("SIGINT", listener);
  },
  exitInterrupted: (): void => process.exit(INTERRUPTED),
};
