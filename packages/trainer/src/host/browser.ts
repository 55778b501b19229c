import type { Host } from "./host.ts";

export const host: Host = {
  terminalWidth: (): null => null,
  write: (text: string): void => console.log(text.trimEnd()),
  onInterrupt: (): (() => void) => (): void => {},
  exitInterrupted: (): void => {},
};
