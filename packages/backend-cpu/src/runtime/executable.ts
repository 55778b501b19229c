import {
  type Allocation,
  buffersOf,
  type Executable,
  type Plan,
  type PlanBuffer,
  type RunReport,
} from "@kindling/graph";
import { WORKSPACE } from "../codegen/kernel-builder.ts";
import { CONTROL, FAULT, scratchAddress } from "../codegen/memory-map.ts";
import { specialised } from "../kernels/specialised.ts";
import type { NativeTier } from "../platform/platform.ts";
import { customLaunch } from "./custom-launch.ts";
import type { Host } from "./host.ts";
import { kernelLaunches } from "./kernel-launch.ts";
import type { Launch, Machine } from "./machine.ts";
import { type PlanContext, usingPackedWeights } from "./packed-weights.ts";
import { type Piece, piecemaker, pieceOf } from "./pieces.ts";

export class CpuExecutable implements Executable {
  readonly #host: Host;
  readonly #plan: Plan;

  constructor(host: Host, plan: Plan) {
    this.#host = host;
    this.#plan = plan;
    const sizes: number[] = [];
    for (const { allocation, byteOffset, bytes } of plan.buffers) {
      sizes[allocation] = Math.max(sizes[allocation] ?? 0, byteOffset + bytes);
    }
    host.expect(sizes.reduce((sum, bytes) => sum + bytes, 0));
    this.#prepared();
  }

  run(allocations: readonly Allocation[], numbers: Int32Array, report: RunReport): void {
    const prepared = this.#prepared();
    const { allocation, bytes } = prepared.workspace;
    const { written } = prepared;
    for (let i = 0; i < written.length; i++) this.#host.packedWeights.forget(allocations[written[i]]);
    if (bytes === 0) {
      prepared.run(allocations, numbers, report);
      return;
    }
    const workspace = this.#host.allocate(bytes);
    try {
      // Making room may have moved the heap to another machine.
      this.#prepared().run([...allocations.slice(0, allocation), workspace], numbers, report);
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
  readonly #machine: Machine;
  readonly #launches: readonly Launch[];
  readonly #checkExtents: ReturnType<NativeTier["extentCheck"]> | undefined;
  readonly #isCustom: readonly boolean[];
  /** A buffer in an allocation after the plan's own, which each run adds if it has any bytes. */
  readonly workspace: PlanBuffer;
  /** The allocations that it changes. */
  readonly written: readonly number[];

  constructor({ machine, packedWeights }: Host, plan: Plan) {
    const { kernels, buffers } = plan;
    this.#checkExtents = machine.native?.extentCheck(plan);
    const piecesOf = piecemaker(machine);
    const workspace = {
      allocation: buffers.reduce((count, { allocation }) => Math.max(count, allocation + 1), 0),
      byteOffset: 0,
      bytes: 0,
    };
    const locate = (buffer: number): PlanBuffer => (buffer === WORKSPACE.buffer ? workspace : buffers[buffer]);
    const written = new Set(kernels.flatMap((kernel) => buffersOf(kernel).writes).map((id) => buffers[id].allocation));
    const recipes: number[] = [];
    const launch = (position: number, pieces: readonly Piece[]): Launch[] => {
      for (const { work } of pieces) workspace.bytes = Math.max(workspace.bytes, work.workspaceBytes ?? 0);
      return kernelLaunches({ machine, locate, recipes }, position, pieces);
    };
    const launchesOf: PlanContext["launchesOf"] = (position, partitioned) =>
      launch(
        position,
        partitioned.map((each) => pieceOf(machine, each)),
      );
    const context = { machine, packedWeights, locate, written, launchesOf };
    this.#machine = machine;
    this.#isCustom = kernels.map(({ kind }) => kind === "custom");
    this.workspace = workspace;
    this.written = [...written];
    this.#launches = kernels.flatMap((kernel, position) => {
      if (kernel.kind === "custom") {
        const generated = specialised?.routineKernel(kernel, machine.targets.native ?? machine.targets.portable);
        return generated ? launchesOf(position, [generated]) : customLaunch(machine, position, kernel, buffers);
      }
      if (kernel.kind === "repeat")
        return (specialised as NonNullable<typeof specialised>).repeatLaunch(kernel, position, context);
      const pieces = piecesOf(machine.native?.withBounds(kernel, buffers) ?? kernel);
      const launches = launch(position, pieces);
      if (kernel.kind !== "contract" || pieces.every(({ work }) => work.packsNothing)) return launches;
      return specialised?.checkingWinograd(kernel, launches, context) ?? usingPackedWeights(kernel, launches, context);
    });
  }

  run(allocations: readonly Allocation[], numbers: Int32Array, report: RunReport): void {
    this.#checkExtents?.(allocations, numbers);
    const launches = this.#launches;
    let started = report.time ? performance.now() : 0;
    for (let i = 0; i < launches.length; i++) {
      const { position } = launches[i];
      try {
        launches[i].run(allocations, numbers);
      } catch (error) {
        throw this.#explain(error, position, report);
      }
      if (this.#machine.memory.ints[CONTROL.faulted]) throw takeFault(this.#machine, report);
      if (report.time && launches[i + 1]?.position !== position) {
        report.time(position, performance.now() - started);
        started = performance.now();
      }
    }
  }

  #explain(error: unknown, position: number, report: RunReport): unknown {
    takeFault(this.#machine, report);
    if (this.#isCustom[position] || !(error instanceof Error)) return error;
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
