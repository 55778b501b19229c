import type { Communicator } from "@kindling/tensor";
import type { Strategy } from "../data-parallel/strategy.ts";

/** What the trainer needs from Node or from a page. */
export interface Host {
  /** The width of the terminal that reports go to, or null if lines cannot be redrawn there. */
  terminalWidth(): number | null;
  write(text: string): void;
  /** The strategy for several ranks, which only a launcher of processes can start. */
  dataParallel(communicator: Communicator): Strategy;
  /**
   * Runs a fit, which SIGINT and SIGTERM ask to `stop`. The process then ends as the signal would have ended it, once
   * all fits have. `agree` turns this process's exit status, 0 for none, into that of all ranks.
   */
  interruptibly(fit: () => Promise<void>, stop: () => void, agree: (status: number) => Promise<number>): Promise<void>;
}
