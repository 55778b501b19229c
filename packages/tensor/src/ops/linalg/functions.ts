export * from "./einsum.ts";
export * from "./linear.ts";
