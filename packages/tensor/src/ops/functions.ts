// The ops that are functions only.
export * from "./create/functions.ts";
export * from "./elementwise/functions.ts";
export * from "./indexing/functions.ts";
export * from "./layers/functions.ts";
export * from "./linalg/functions.ts";
export * from "./reduce/functions.ts";
export * from "./shape/functions.ts";
