import { type Affine, type ContractKernel, type LoopKernel, sizeOf } from "@kindling/graph";
import type { Chain, PartitionedKernel } from "../../codegen/kernel-builder.ts";
import { clamp, placesOf, roundUp } from "../../codegen/sizes.ts";
import type { Target } from "../../codegen/target.ts";
import { contractKernel } from "../contract/contract-kernel.ts";
import { cyclesOf, readsInPlace } from "../contract/orientation.ts";
import { tilingOf } from "../contract/tiling.ts";
import { loopKernel } from "../loop/loop-kernel.ts";
import { suitsMachineCode } from "../loop/partition.ts";
import { partitionKernel, type Targets } from "../partition-kernel.ts";
import {
  type Band,
  bandsOf,
  INPUTS,
  mapOver,
  OUTPUTS,
  once,
  Planes,
  products,
  square,
  TAP_COLUMN,
  TAP_ROW,
  TILES_PER_PASS,
  type Tiled,
  tilesOf,
  transformInputs,
} from "./tiles.ts";
import { outputTransform, PRODUCT, WEIGHT_TRANSFORM, ZERO } from "./transforms.ts";

/** What a band's stages hand on should fit in a core's own cache, but it needs enough tiles to pay for reading the filters. */
const BAND = { bytes: 2 ** 19, fewestTiles: 48, mostTiles: 192 };
/** With fewer bands, threads would wait for the last one. */
const BANDS_PER_THREAD = 3;
/** Each band reads all the filters, so they must stay in the shared cache. */
const MOST_FILTERS = 256 * 256;
/** Filters lie about a power of 2 apart, so the cache holds lines of no more than this many of them at once. */
const FILTERS_AT_ONCE = 8;

/**
 * Each tile of 4 by 4 inputs is transformed, as is each filter; 16 matrix products then do the work of 36; and a last
 * transform gives 2 by 2 results, which go through the epilogue. Each tile has a size.
 *
 * Where it can, a thread takes a band of tiles through all three by itself, as what passes from core to core costs more
 * than the products. Otherwise the threads share each stage of a larger pass. The bits are the same.
 */
export function convolveInTiles(kernel: ContractKernel, targets: Targets): Tiled {
  const target = targets.native ?? targets.portable;
  const { tileColumns } = tilingOf(target);
  const [inputs, outputs, allTiles] = [kernel.sizes[INPUTS], kernel.sizes[OUTPUTS], tilesOf(kernel)];
  const limit = clamp(BAND.bytes / (16 * 4 * (inputs + outputs)), BAND.fewestTiles, BAND.mostTiles);
  const isBanded = allTiles >= limit * BANDS_PER_THREAD * target.threads && inputs * outputs <= MOST_FILTERS;
  const grids = bandsOf(kernel, isBanded ? limit : TILES_PER_PASS);
  const mostTiles = grids[0].at([0, 0, 0]).tiles;

  const filters = new Planes(roundUp(allTiles, 16), inputs * roundUp(outputs, tileColumns));
  const planesFrom = (start: number): [Planes, Planes] => {
    const sources = new Planes(start, mostTiles * inputs);
    return [sources, new Planes(sources.end, mostTiles * outputs)];
  };
  const startOf = (thread: number): number => filters.end + thread * planesFrom(0)[1].end;

  const program = outputTransform(kernel);
  const partitioned = (loops: LoopKernel[]): PartitionedKernel[] => loops.flatMap((it) => partitionKernel(it, targets));
  // The tiers may round an epilogue differently, and a band's size follows the threads, so the whole decides.
  const lastStage = (loop: LoopKernel): PartitionedKernel[] =>
    targets.native && suitsMachineCode({ ...loop, sizes: [1, 1, allTiles, outputs] }, 3)
      ? [loopKernel(loop, 3, targets.native)]
      : partitionKernel(loop, { portable: targets.portable });
  const stagesOf = ({ tiles, blocks }: Band, thread: number, threads: number): PartitionedKernel[] => {
    const [sources, sums] = planesFrom(startOf(thread));
    const product = products(
      [tiles, outputs, inputs],
      sources.all(inputs, 0, 1),
      filters.all(0, 1, tileColumns),
      sums.all(outputs, 1, 0),
      PRODUCT,
    );
    const after = blocks.map((block) => {
      const corners = <A extends Affine>(all: readonly A[]): A[] => all.flatMap((it) => block.corners(it, 2, OUTPUTS));
      return mapOver([...block.sizes, outputs], {
        program,
        reduced: [false, false, false, true],
        loads: [...block.places(sums, outputs), ...corners(kernel.loads)],
        // The first corner is stored last, over any that was moved onto it.
        stores: [...corners(kernel.stores).reverse(), block.among(kernel)],
        indices: corners(kernel.indices),
        numbers: kernel.numbers,
      });
    });
    const before = blocks.map((block) => transformInputs(kernel, block, sources));
    return [...partitioned(before), byPanels(product, target, threads), ...after.flatMap(lastStage)];
  };

  const shared = (band: Band): Chain => once(stagesOf(band, 0, target.threads));
  const chains = grids.flatMap(({ sizes, at }): Chain[] =>
    isBanded && sizeOf(sizes) > 1
      ? [{ sizes, stagesAt: (place, thread) => stagesOf(at(place), thread, 1) }]
      : placesOf(sizes).map(at).map(shared),
  );
  return {
    chains: [once(partitioned(transformFilters(kernel, filters, target))), ...chains],
    sizeCount: allTiles,
    workspaceBytes: 4 * startOf(isBanded ? target.threads : 1),
  };
}

/** Straight into the panels that the products read, so that no band has to pack them. */
function transformFilters({ sizes, right }: ContractKernel, filters: Planes, target: Target): LoopKernel[] {
  const { lanes, tileColumns } = tilingOf(target);
  const [inputs, outputs] = [sizes[INPUTS], sizes[OUTPUTS]];
  const [whole, rest] = [Math.floor(outputs / tileColumns), outputs % tileColumns];
  const strides = [inputs * tileColumns, tileColumns, 1];
  const step = right.strides[OUTPUTS];
  const transform = (first: number, panels: number, width: number): LoopKernel => {
    const run = width % FILTERS_AT_ONCE === 0 ? FILTERS_AT_ONCE : width;
    const taps = square(3, (row, column) => ({
      ...right,
      offset:
        right.offset + first * tileColumns * step + row * right.strides[TAP_ROW] + column * right.strides[TAP_COLUMN],
      strides: [tileColumns * step, run * step, right.strides[INPUTS], step],
    }));
    const stores = filters.each(first * strides[0], strides.toSpliced(1, 0, run));
    return mapOver([panels, width / run, inputs, run], { program: WEIGHT_TRANSFORM, loads: taps, stores });
  };
  // The idle lanes are multiplied too, which is slow if they hold subnormal numbers.
  const idle = filters.all(tileColumns, 1);
  const zeros = mapOver([16, inputs, roundUp(rest, Math.max(lanes, 8)) - rest], {
    program: ZERO,
    loads: [],
    stores: [{ ...idle, offset: idle.offset + whole * strides[0] + rest }],
  });
  return [transform(0, whole, tileColumns), transform(whole, 1, rest), zeros].filter((it) => !it.sizes.includes(0));
}

/** A product whose right operand is in panels, in blocks for so many threads. */
function byPanels(kernel: ContractKernel, target: Target, threads: number): PartitionedKernel {
  const tiling = tilingOf(target);
  const axes = { batch: [0], rows: [1], columns: [2], depth: [3] };
  const leftForm = readsInPlace(kernel, axes, tiling) ? "inPlace" : "packed";
  const way = { kernel, axes, leftForm, transposes: false, isPrepacked: true } as const;
  return { ...contractKernel({ ...way, cycles: cyclesOf(way, tiling) }, { ...target, threads }), target };
}
