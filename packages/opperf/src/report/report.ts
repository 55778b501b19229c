import type { Device, DType } from "@kindling/tensor";
import type { Size } from "../inputs/sizes.ts";

export const PROFILERS = ["native", "wall"] as const;
/** `native` takes the backend's kernel times; `wall` times each run to the device's completion. */
export type ProfilerName = (typeof PROFILERS)[number];

export const PHASES = ["forward", "backward", "total"] as const;
export type Phase = (typeof PHASES)[number];

/** The outcome of a performance test. It is plain data, and its JSON can serve as a baseline. */
export interface Report {
  /** The version of this layout. */
  readonly schema: 1;
  readonly date: string;
  readonly environment: Environment;
  readonly method: Method;
  readonly ceilings: Ceilings;
  /** One for each op and set of inputs. */
  readonly results: readonly CaseResult[];
}

export interface Environment {
  readonly device: Device;
  readonly processor: string;
  /** Absent on a GPU. */
  readonly threads?: number;
  /** Those of the backend that are on. */
  readonly features: readonly string[];
  readonly runtime: string;
  /** Of `@kindling/tensor`. */
  readonly version: string;
}

/** How a report's figures were measured. */
export interface Method {
  readonly profiler: ProfilerName;
  readonly dtype: DType;
  readonly warmup: number;
  readonly runs: number;
  readonly runBackward: boolean;
}

/** The best rates that Kindling's float32 matrix product and addition reach on this device. */
export interface Ceilings {
  readonly gflops: number;
  /** In GB/s. */
  readonly gbps: number;
}

/** Statistics of the measured runs, in milliseconds. */
export interface Timing {
  readonly mean: number;
  readonly min: number;
  readonly p50: number;
  readonly p90: number;
  readonly p99: number;
  /** How many kernels a run has, from the `native` profiler. An op that only makes a view has none, and takes 0. */
  readonly kernels?: number;
}

export interface Throughput {
  /** Exact for products, convolutions and attention. Other ops count one operation for each element. */
  readonly gflops: number;
  /** In GB/s, counting each input and output once. */
  readonly gbps: number;
  /** Which of the two rates to judge this op by. */
  readonly unit: "GFLOP/s" | "GB/s";
  /** That rate over its ceiling. Data that fits a nearer cache can take it above 1. */
  readonly share: number;
}

export interface CaseResult {
  readonly op: string;
  readonly category: string;
  /** Such as `"input: float32(64, 64), dim: 1"`. */
  readonly inputs: string;
  /** Set for default inputs. */
  readonly size?: Size;
  /** Whether the runs had a backward pass. */
  readonly hasBackward?: boolean;
  /** Kernel time, from the `native` profiler. */
  readonly forward?: Timing;
  readonly backward?: Timing;
  /** Both passes and the wait for the device, from the `wall` profiler. */
  readonly total?: Timing;
  /** The most that inputs, outputs, gradients and temporaries held at once, from the `native` profiler. */
  readonly peakBytes?: number;
  /** Absent for an op that only makes a view, or is too quick for the clock. */
  readonly throughput?: Throughput;
  /** Why the case failed. */
  readonly error?: string;
  /** Why the op does not take the dtype that was asked for. */
  readonly skipped?: string;
}
