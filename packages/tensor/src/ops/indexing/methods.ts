export * from "./at.ts";
export * from "./bincount.ts";
export * from "./gather.ts";
export * from "./nonzero.ts";
export * from "./repeat-interleave.ts";
export * from "./scatter.ts";
export * from "./slice.ts";
export * from "./unfold.ts";
