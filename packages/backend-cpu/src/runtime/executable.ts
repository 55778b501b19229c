import { type Allocation, type Call, callsOf, type Executable, type Plan, type RunReport } from "@kindling/graph";
import { WORKSPACE } from "../codegen/kernel-builder.ts";
import { CONTROL, FAULT, scratchAddress } from "../codegen/memory-map.ts";
import type { NativeTier } from "../platform/platform.ts";
import type { Host } from "./host.ts";
import { addressOf, type Launch, type Machine, slotOf } from "./machine.ts";
import { usingPackedWeights, weightsOf } from "./packed-weights.ts";

const [WORKSPACE_SLOT, FIRST_SLOT] = [slotOf(WORKSPACE.buffer), slotOf(0)];

export class CpuExecutable implements Executable {
  readonly #host: Host;
  readonly #plan: Plan;

  constructor(host: Host, plan: Plan) {
    this.#host = host;
    this.#plan = plan;
    const sizes: number[] = [];
    plan.buffers.forEach(({ allocation, byteOffset, bytes }) => {
      sizes[allocation] = Math.max(sizes[allocation] ?? 0, byteOffset + bytes);
    });
    host.expect(sizes.reduce((sum, bytes) => sum + bytes, 0));
    this.#prepared();
  }

  run(allocations: readonly Allocation[], numbers: Int32Array, report: RunReport): void {
    const prepared = this.#prepared();
    const { written, workspaceBytes } = prepared;
    for (let i = 0; i < written.length; i++) this.#host.packedWeights.forget(allocations[written[i]]);
    if (workspaceBytes === 0) {
      prepared.run(allocations, 0, numbers, report);
      return;
    }
    const workspace = this.#host.allocate(workspaceBytes);
    try {
      // Making room may have moved the heap to another machine.
      this.#prepared().run(allocations, addressOf(workspace), numbers, report);
    } finally {
      this.#host.heap.free(workspace);
    }
  }

  dispose(): void {
    // A plan holds no device memory, and its code belongs to the kernel cache.
  }

  #prepared(): PreparedPlan {
    const { prepared } = this.#host;
    return (prepared.get(this) ??
      prepared.set(this, new PreparedPlan(this.#host, this.#plan)).get(this)) as PreparedPlan;
  }
}

/** A plan's launches on one machine. */
class PreparedPlan {
  /** The allocations that it changes. */
  readonly written: number[] = [];
  readonly workspaceBytes: number = 0;
  readonly #machine: Machine;
  readonly #calls: readonly Call[];
  readonly #launches: readonly Launch[];
  readonly #checkExtents: ReturnType<NativeTier["extentCheck"]> | undefined;
  /**
   * For each call: an allocation and an offset for each buffer, and then each number's position, both after their
   * count. A kernel leaves little in the cache, and one list misses it least.
   */
  readonly #operands: number[] = [];
  /** Those of the running call. */
  readonly #addresses: number[] = [];
  readonly #numbers: Int32Array;

  constructor({ machine, prepareKernel, packedWeights }: Host, plan: Plan) {
    const [calls, places, operands] = [callsOf(plan), plan.buffers, this.#operands];
    const isWritten: boolean[] = [];
    let [workspaceBytes, mostNumbers] = [0, 0];
    const prepared = calls.map(({ kernel, buffers, numbers }) => {
      const each = prepareKernel(kernel, (buffer) => places[buffers[buffer]].bytes);
      workspaceBytes = Math.max(workspaceBytes, each.workspaceBytes);
      mostNumbers = Math.max(mostNumbers, numbers.length);
      for (let i = 0; i < each.writes.length; i++) {
        const { allocation } = places[buffers[each.writes[i]]];
        if (!isWritten[allocation]) this.written.push(allocation);
        isWritten[allocation] = true;
      }
      operands.push(buffers.length);
      for (let i = 0; i < buffers.length; i++)
        operands.push(places[buffers[i]].allocation, places[buffers[i]].byteOffset);
      operands.push(numbers.length);
      for (let i = 0; i < numbers.length; i++) operands.push(numbers[i]);
      return each;
    });
    this.#launches = calls.map(({ kernel, buffers }, i) => {
      const { launch, packedFor } = prepared[i];
      const weights =
        kernel.kind === "contract" ? weightsOf(kernel, (id) => places[buffers[id]], isWritten) : undefined;
      if (weights === undefined) return launch;
      return usingPackedWeights(packedWeights, places[buffers[weights]], launch, () => packedFor(weights));
    });
    this.workspaceBytes = workspaceBytes;
    this.#machine = machine;
    this.#calls = calls;
    this.#numbers = new Int32Array(mostNumbers);
    this.#checkExtents = machine.native?.extentCheck(calls, places);
  }

  run(allocations: readonly Allocation[], workspace: number, given: Int32Array, report: RunReport): void {
    this.#checkExtents?.(allocations, given);
    const launches = this.#launches;
    const operands = this.#operands;
    const addresses = this.#addresses;
    const numbers = this.#numbers;
    for (let position = 0, at = 0; position < launches.length; position++) {
      const started = report.time ? performance.now() : 0;
      try {
        addresses[WORKSPACE_SLOT] = workspace;
        for (let slot = FIRST_SLOT, end = slot + operands[at++]; slot < end; slot++, at += 2)
          addresses[slot] = addressOf(allocations[operands[at]]) + operands[at + 1];
        for (let i = 0, count = operands[at++]; i < count; i++) numbers[i] = given[operands[at++]];
        launches[position](addresses, numbers, allocations);
      } catch (error) {
        throw this.#explain(error, position, report);
      }
      if (this.#machine.memory.ints[CONTROL.faulted]) throw takeFault(this.#machine, report);
      report.time?.(position, performance.now() - started);
    }
  }

  #explain(error: unknown, position: number, report: RunReport): unknown {
    takeFault(this.#machine, report);
    if (this.#calls[position].kernel.kind === "custom" || !(error instanceof Error)) return error;
    return new Error(`${report.describe(position)} failed on the CPU: ${error.message}`, { cause: error });
  }
}

/** Clears every thread's fault record, and gives the error of the lowest task, whichever thread ran it. */
function takeFault({ memory: { ints }, pool }: Machine, report: RunReport): Error | undefined {
  let first: Int32Array | undefined;
  for (let thread = 0; thread < pool.threads; thread++) {
    const start = scratchAddress(thread) / 4;
    const task = ints[start + FAULT.task];
    if (task > 0 && (!first || task < first[FAULT.task])) first = ints.slice(start, start + FAULT.detail + 1);
    ints[start + FAULT.task] = 0;
  }
  ints[CONTROL.faulted] = 0;
  return first && report.fault(first[FAULT.site], first[FAULT.value], first[FAULT.detail]);
}
