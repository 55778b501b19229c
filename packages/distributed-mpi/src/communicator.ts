import type { Communicator, Exchangeable } from "@kindling/tensor";
import { allocate, assertAlike, assertCountable, CALL_LENGTH, type Call, callOf, datatypeOf } from "./calls.ts";
import type { Library } from "./library.ts";

/** A rank that has waited this long for the others sleeps between looks, and leaves its core to them. */
const SPIN_MS = 0.2;
const NAP_MS = 0.05;

const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

export function sleep(milliseconds: number): void {
  Atomics.wait(neverSignalled, 0, 0, milliseconds);
}

/**
 * The ranks of `MPI_COMM_WORLD`, or without a library this process alone. Each call blocks until it is done, so calls
 * cannot overtake each other.
 */
export class MpiCommunicator implements Communicator {
  readonly rank: number;
  readonly worldSize: number;
  readonly #library: Library | null;

  constructor(library: Library | null) {
    this.#library = library;
    this.rank = library?.rank ?? 0;
    this.worldSize = library?.worldSize ?? 1;
  }

  async allReduce(data: Exchangeable, reduction: "sum" | "min" | "max"): Promise<void> {
    if (!["sum", "min", "max"].includes(reduction)) {
      throw new TypeError(`allReduce: the reduction must be "sum", "min" or "max", not ${JSON.stringify(reduction)}`);
    }
    this.#meet(callOf(reduction, data));
    const mpi = this.#library;
    if (!mpi || data.length === 0) return;
    // MPICH 4.0 compares unsigned bytes as if they had a sign.
    const values = data instanceof Uint8Array ? new Int32Array(data) : data;
    const [type, operation] = [mpi.handle(datatypeOf(callOf(reduction, values))), mpi.handle(`op_${reduction}`)];
    mpi.call("MPI_Allreduce", mpi.abi.inPlace, values, values.length, type, operation, mpi.world);
    if (values !== data) data.set(values);
  }

  async allGather<Data extends Exchangeable>(data: Data): Promise<Data[]> {
    const calls = this.#meet(callOf("allGather", data));
    const lengths = Int32Array.from(calls, ([, , , length]: Call): number => length);
    let total = 0;
    const starts = lengths.map((length: number): number => {
      total += length;
      return total - length;
    });
    assertCountable(total);
    const all = allocate(calls[0], total);
    all.set(data, starts[this.rank]);
    const mpi = this.#library;
    if (mpi && total > 0) {
      const type = mpi.handle(datatypeOf(calls[0]));
      mpi.call("MPI_Allgatherv", mpi.abi.inPlace, 0, type, all, lengths, starts, type, mpi.world);
    }
    return Array.from(starts, (start: number, rank: number): Data => all.slice(start, start + lengths[rank]) as Data);
  }

  async broadcast(data: Exchangeable, root: number): Promise<void> {
    if (!(Number.isInteger(root) && root >= 0 && root < this.worldSize)) {
      throw new RangeError(`broadcast: the root must be a rank from 0 to ${this.worldSize - 1}, not ${root}`);
    }
    const [call] = this.#meet(callOf("broadcast", data, root));
    const mpi = this.#library;
    if (mpi && data.length > 0) mpi.call("MPI_Bcast", data, data.length, mpi.handle(datatypeOf(call)), root, mpi.world);
  }

  async barrier(): Promise<void> {
    this.#meet(callOf("barrier"));
  }

  /** Waits until all ranks end, and shuts MPI down. It throws if another rank still counts on this one. */
  finalize(): void {
    this.#meet(callOf("exit"));
    this.#library?.call("MPI_Finalize");
  }

  /** Tells all ranks what this one is about to do. MPI itself answers calls that differ with a hang, or with garbage. */
  #meet(call: Call): Call[] {
    const mpi = this.#library;
    if (!mpi) return [call];
    // MPI writes to these after the call has returned, and V8 never moves an array that has a buffer of its own.
    const all = new Int32Array(new ArrayBuffer(4 * CALL_LENGTH * this.worldSize));
    const [request, done] = [new Uint8Array(new ArrayBuffer(8)), new Int32Array(new ArrayBuffer(4))];
    all.set(call, CALL_LENGTH * this.rank);
    const type = mpi.handle("int32_t");
    mpi.call("MPI_Iallgather", mpi.abi.inPlace, 0, type, all, CALL_LENGTH, type, mpi.world, request);
    for (const since = performance.now(); done[0] === 0; ) {
      if (performance.now() - since > SPIN_MS) sleep(NAP_MS);
      mpi.call("MPI_Test", request, done, mpi.abi.ignoreStatus);
    }
    const calls = Array.from({ length: this.worldSize }, (_: unknown, rank: number): Call => {
      const [operation, array, root, length] = all.subarray(CALL_LENGTH * rank);
      return [operation, array, root, length];
    });
    assertAlike(calls);
    return calls;
  }
}
