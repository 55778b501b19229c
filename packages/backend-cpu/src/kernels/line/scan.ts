import { identityOf, type ScanKernel } from "@kindling/graph";
import type { FunctionBuilder } from "../../builder/function.ts";
import { f32v, f64v, halves, joinHalves, type Vec } from "../../builder/vector.ts";
import type { GeneratedKernel, PartitionedKernel } from "../../codegen/kernel-builder.ts";
import { sweep } from "../../codegen/sweep.ts";
import type { Target } from "../../codegen/target.ts";
import { combine, constantVector } from "../../codegen/vector-ops.ts";
import { LineKernelBuilder, type LinePartition, partitionLines } from "./lines.ts";

type Scan = Pick<ScanKernel, "type" | "reducer">;

/** Four lines at a time, one to a lane. */
export function scanKernel(scan: ScanKernel, target: Target): PartitionedKernel<LinePartition> {
  const across = scan.sizes.length > 1 ? scan.sizes.length - 2 : undefined;
  const partition = partitionLines(scan.sizes, [scan.source, scan.target], {
    across,
    maxTile: 16,
    cyclesPerElement: 2,
  });
  const rank = partition.sizes.length;
  const adjacent = partition.accesses.map(({ strides }) => strides[rank - 2] === 1);
  return {
    key: `scan ${scan.type} ${scan.reducer} ${rank} ${adjacent}`,
    target,
    partition,
    generate: () => generate(scan, rank, adjacent, target),
  };
}

function generate(
  scan: Scan,
  rank: number,
  adjacent: readonly boolean[],
  target: Target,
): GeneratedKernel<LinePartition> {
  const kernel = new LineKernelBuilder(target, rank);
  const { fn } = kernel;
  kernel.forEachBundle(2, (lines, across) => {
    const [source, result] = lines;
    const strides = lines.map(({ strideAcross }, i) => (adjacent[i] ? undefined : strideAcross));
    sweep(fn, across, 1, (packet) => {
      const include = runningTotal(fn, scan);
      fn.for(0, kernel.length, 1, (position) => {
        packet.store(result.at(position), include(fn.let(packet.load(source.at(position), strides[0]))), strides[1]);
      });
    });
  });
  return kernel.finish();
}

/** Starts a total, and returns a way to include a value in it and get it. Floats run in double precision. */
function runningTotal(fn: FunctionBuilder, { type, reducer }: Scan): (value: Vec) => Vec {
  const identity = constantVector(identityOf(reducer, type), type);
  if (type === "i32") {
    const total = fn.variable(identity);
    return (value) => {
      total.set(combine(reducer, type, total, value));
      return total;
    };
  }
  const totals = [0, 1].map(() => fn.variable(f64v.fromF32(identity)));
  const operator = reducer === "sum" ? f64v.add : f64v.mul;
  return (value) => {
    for (const [i, half] of halves(value).entries()) totals[i].set(operator(totals[i], f64v.fromF32(half)));
    return joinHalves(totals.map((total) => f32v.fromF64(total)));
  };
}
