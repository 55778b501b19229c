export * from "./diagonals.ts";
export * from "./expand.ts";
export * from "./permute.ts";
export * from "./reshape.ts";
export * from "./roll.ts";
export * from "./split.ts";
