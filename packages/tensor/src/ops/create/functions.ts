export * from "./constant.ts";
export * from "./random.ts";
export * from "./range.ts";
