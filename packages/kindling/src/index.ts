export * as data from "@kindling/data";
export * as io from "@kindling/io";
export * as metrics from "@kindling/metrics";
export * as nn from "@kindling/nn";
export { type Served, type ServeOptions, serve, summary } from "@kindling/nn";
export * as optim from "@kindling/optim";
export * from "@kindling/tensor";
export * from "@kindling/trainer";
export { type InitOptions, type InitResult, init } from "./init.ts";
