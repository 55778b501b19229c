import type { Host } from "./host.ts";

export const host: Host = {
  terminalWidth: (): null => null,
  write: (text: string): void => console.log(text.trimEnd()),
  dataParallel(): never {
    throw new Error("Trainer: training on several ranks needs Node");
  },
  interruptibly: (fit: () => Promise<void>): Promise<void> => fit(),
};
