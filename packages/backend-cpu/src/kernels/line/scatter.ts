import type { ScatterKernel } from "@kindling/graph";
import { i32 } from "../../builder/int.ts";
import { type Vec, vec } from "../../builder/vector.ts";
import type { GeneratedKernel, PartitionedKernel } from "../../codegen/kernel-builder.ts";
import { sweep } from "../../codegen/sweep.ts";
import type { Target } from "../../codegen/target.ts";
import { combine } from "../../codegen/vector-ops.ts";
import { LineKernelBuilder, type LinePartition, partitionLines } from "./lines.ts";

interface ScatterPartition extends LinePartition {
  readonly targetLength: number;
}

/** Lines that share their indices and lie side by side, as in an embedding's gradient, move as vectors. */
export function scatterKernel(scatter: ScatterKernel, target: Target): PartitionedKernel<ScatterPartition> {
  const { sizes, source, index, targetLength } = scatter;
  const axis = sizes
    .slice(0, -1)
    .findIndex(
      (size, i) => size > 1 && index.strides[i] === 0 && source.strides[i] === 1 && scatter.target.strides[i] === 1,
    );
  const bundled = axis >= 0;
  const bundling = bundled ? { across: axis, maxTile: 128, cyclesPerElement: 0.5 } : { cyclesPerElement: 4 };
  const partition = { ...partitionLines(sizes, [source, index, scatter.target], bundling), targetLength };
  const rank = partition.sizes.length;
  return {
    key: `scatter ${scatter.type} ${scatter.mode} ${rank} ${bundled}`,
    target,
    partition,
    generate: () => generate(scatter, rank, bundled, target),
  };
}

function generate(
  { type, mode }: Pick<ScatterKernel, "type" | "mode">,
  rank: number,
  bundled: boolean,
  target: Target,
): GeneratedKernel<ScatterPartition> {
  const kernel = new LineKernelBuilder<ScatterPartition>(target, rank);
  const { fn } = kernel;
  const targetLength = kernel.int((partition) => partition.targetLength);
  const update = (old: Vec, value: Vec): Vec => (mode === "add" ? combine("sum", type, old, value) : value);

  kernel.forEachBundle(3, ([source, indices, result], across) =>
    fn.for(0, kernel.length, 1, (position) => {
      const index = fn.let(i32.load(indices.at(position)));
      // The comparison is unsigned, so it also skips a negative index.
      fn.if(index.lt(targetLength), () => {
        const [from, to] = [fn.let(source.at(position)), fn.let(result.at(index))];
        if (bundled) sweep(fn, across, 2, (packet) => packet.store(to, update(packet.load(to), packet.load(from))));
        else fn.do(vec.storeLane(to, update(vec.loadSplat(to), vec.loadSplat(from)), 0));
      });
    }),
  );
  return kernel.finish();
}
