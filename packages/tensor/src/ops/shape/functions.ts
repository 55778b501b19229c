export * from "./join.ts";
export * from "./pad.ts";
