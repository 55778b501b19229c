import type { Host } from "./host.ts";

export const host: Host = {
  terminalWidth: (): null => null,
  write: (text: string): void => console.log(text.trimEnd()),
  interruptibly: (fit: () => Promise<void>): Promise<void> => fit(),
};
