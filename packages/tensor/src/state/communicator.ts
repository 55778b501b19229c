import type { TensorData } from "../core/dtype.ts";

/** Host memory that processes exchange. `Float64Array` carries counts and sums that float32 would round. */
export type Exchangeable = TensorData | Float64Array;

/** The processes of one job. Every process must make the same calls in the same order. */
export interface Communicator {
  readonly rank: number;
  readonly worldSize: number;
  /** Combines `data` over all processes, element by element, in place. All end with the same bits. */
  allReduce(data: Exchangeable, reduction: "sum" | "min" | "max"): Promise<void>;
  /** Every process's `data`, by rank. Lengths may differ, and may be 0. */
  allGather<Data extends Exchangeable>(data: Data): Promise<Data[]>;
  /** Overwrites `data` with that of `root`, which has the same length. */
  broadcast(data: Exchangeable, root: number): Promise<void>;
  barrier(): Promise<void>;
}
