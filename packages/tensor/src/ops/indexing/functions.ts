export * from "./embedding.ts";
export * from "./one-hot.ts";
export type { Selector } from "./selectors.ts";
