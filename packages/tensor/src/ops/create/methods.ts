export * from "./sampling.ts";
