// The ops that are also methods of their first argument.
export * from "./create/methods.ts";
export * from "./elementwise/methods.ts";
export * from "./indexing/methods.ts";
export * from "./layers/methods.ts";
export * from "./linalg/methods.ts";
export * from "./reduce/methods.ts";
export * from "./shape/methods.ts";
