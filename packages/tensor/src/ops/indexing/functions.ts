export { embedding } from "./embedding.ts";
export * from "./embedding-bag.ts";
export * from "./one-hot.ts";
export type { Selector } from "./selectors.ts";
