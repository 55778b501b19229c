/** What the trainer needs from Node or from a page. */
export interface Host {
  /** The width of the terminal that reports go to, or null if lines cannot be redrawn there. */
  terminalWidth(): number | null;
  write(text: string): void;
  /** Calls `handler` at the first Ctrl-C, until the returned function is called. A second one ends the process. */
  onInterrupt(handler: () => void): () => void;
  /** Ends the process, as Ctrl-C would have. */
  exitInterrupted(): void;
}
