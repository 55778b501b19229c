export * from "./cumulative.ts";
export * from "./extremes.ts";
export * from "./logical.ts";
export * from "./logsumexp.ts";
export * from "./sort.ts";
export * from "./sum.ts";
export * from "./variance.ts";
