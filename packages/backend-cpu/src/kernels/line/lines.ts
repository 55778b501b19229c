import type { Access } from "@kindling/graph";
import type { Int } from "../../builder/int.ts";
import { coordinatesOf, offsetBy, spanOf } from "../../codegen/iteration.ts";
import { KernelBuilder, type Work } from "../../codegen/kernel-builder.ts";
import { evenSpan, itemsPerTask, product } from "../../codegen/sizes.ts";
import type { Range } from "../../codegen/sweep.ts";
import type { Target } from "../../codegen/target.ts";

/**
 * The lines of a scan, sort or scatter, in *bundles*: tiles of neighbouring lines that can share vectors. The axes
 * are the outer ones, the one across a bundle, and the one along the lines.
 */
export interface LinePartition extends Work {
  readonly sizes: readonly number[];
  readonly accesses: readonly Access[];
  readonly tile: number;
  readonly bundles: number;
  readonly bundlesPerTask: number;
}

export interface Bundling {
  /** The axis across a bundle. Without one, each line is by itself. */
  readonly across?: number;
  readonly maxTile?: number;
  readonly cyclesPerElement: number;
}

export function partitionLines(
  given: readonly number[],
  accesses: readonly Access[],
  { across, maxTile = 1, cyclesPerElement }: Bundling,
): LinePartition {
  const reorder = (values: readonly number[], absent: number): number[] => [
    ...values.slice(0, -1).filter((_, axis) => axis !== across),
    across === undefined ? absent : values[across],
    values[values.length - 1],
  ];
  const sizes = reorder(given, 1);
  const width = sizes[sizes.length - 2];
  const tile = evenSpan(width, maxTile, 4);
  const bundles = product(sizes.slice(0, -2)) * Math.ceil(width / tile);
  const cycles = product(sizes) * cyclesPerElement;
  const bundlesPerTask = itemsPerTask(bundles, cycles / bundles);
  return {
    sizes,
    accesses: accesses.map((access) => ({ ...access, strides: reorder(access.strides, 0) })),
    tile,
    bundles,
    bundlesPerTask,
    tasks: Math.ceil(bundles / bundlesPerTask),
    cycles,
  };
}

/** One access of a bundle. */
export interface Line {
  /** The address of the `position`-th element of the line at coordinate 0 across the bundle. */
  at(position: Int): Int;
  /** In elements, from one line of the bundle to the next. */
  readonly strideAcross: Int;
}

export class LineKernelBuilder<Partition extends LinePartition> extends KernelBuilder<Partition> {
  /** The number of elements in a line. */
  readonly length: Int;
  readonly #rank: number;

  constructor(target: Target, rank: number) {
    super(target);
    this.#rank = rank;
    this.length = this.int(({ sizes }) => sizes[rank - 1]);
  }

  /** Emits `body` for each bundle of the task, with the first `accessCount` accesses. */
  forEachBundle(accessCount: number, body: (lines: Line[], across: Range) => void): void {
    const { fn } = this;
    const outerRank = this.#rank - 2;
    const outerAxes = Array.from({ length: outerRank }, (_, axis) => axis);
    const outerSizes = outerAxes.map((axis) => this.int(({ sizes }) => sizes[axis]));
    const tiles = this.int(({ sizes, tile }) => Math.ceil(sizes[outerRank] / tile));
    const bundles = spanOf(
      fn,
      this.task,
      this.int((s) => s.bundlesPerTask),
      this.int((s) => s.bundles),
    );

    fn.for(bundles.start, bundles.end, 1, (bundle) => {
      const coordinates = coordinatesOf(fn, bundle, [...outerSizes, tiles]);
      const [tileIndex] = coordinates.splice(-1);
      const lines = Array.from({ length: accessCount }, (_, i): Line => {
        const bytesAlong = (axis: number): Int => this.int(({ accesses }) => 4 * accesses[i].strides[axis]);
        const base = this.address(({ accesses }) => accesses[i]);
        const start = fn.let(offsetBy(base, coordinates, outerAxes.map(bytesAlong)));
        const step = bytesAlong(outerRank + 1);
        const strideAcross = this.int(({ accesses }) => accesses[i].strides[outerRank]);
        return { at: (position) => start.add(position.mul(step)), strideAcross };
      });
      body(
        lines,
        spanOf(
          fn,
          tileIndex,
          this.int(({ tile }) => tile),
          this.int(({ sizes }) => sizes[outerRank]),
        ),
      );
    });
  }
}
