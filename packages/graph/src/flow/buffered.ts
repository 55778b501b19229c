import type { Call } from "../ir/call.ts";
import type { Format } from "../ir/formats.ts";

/** Kernels in their order, and the buffers that they refer to, which have no addresses yet. */
export interface Buffered {
  readonly calls: readonly TimedCall[];
  /** Those of the inputs come first. */
  readonly buffers: readonly Buffer[];
  /** For each buffer, how many elements it holds. */
  readonly lengths: readonly number[];
}

export interface TimedCall extends Call {
  /** The tape's nodes that it computes, in recorded order. */
  readonly nodes: readonly number[];
  /** Never less than that of the call before. */
  readonly time: number;
}

/** Memory that holds one value after another, each of which overwrites the last. */
export interface Buffer {
  readonly format: Format;
  /** The input whose allocation it is, or -1. */
  readonly input: number;
  /** The node whose surviving result it holds in the end, or -1. */
  readonly node: number;
  /** The times between which it is in use. */
  readonly first: number;
  readonly last: number;
  /** Whether it is first written after the last check. */
  readonly isLate: boolean;
}
