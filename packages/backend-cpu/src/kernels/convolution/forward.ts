import { type Affine, type ContractKernel, denseStrides, type LoopKernel, sizeOf } from "@kindling/graph";
import { WORKSPACE } from "../../codegen/kernel-builder.ts";
import { roundUp } from "../../codegen/sizes.ts";
import {
  INPUTS,
  mapOver,
  OUTPUTS,
  Planes,
  passesOf,
  products,
  square,
  TAP_COLUMN,
  TAP_ROW,
  type Tiled,
  tilesOf,
  transformInputs,
} from "./tiles.ts";
import { outputTransform, PRODUCT, WEIGHT_TRANSFORM } from "./transforms.ts";

/**
 * Each tile of 4 by 4 inputs is transformed, as is each filter; 16 matrix products then do the work of 36; and a last
 * transform gives 2 by 2 results, which go through the epilogue. Each tile has a size.
 */
export function convolveInTiles(kernel: ContractKernel): Tiled {
  const [inputs, outputs] = [kernel.sizes[INPUTS], kernel.sizes[OUTPUTS]];
  const passes = passesOf(kernel);
  const filters = new Planes(roundUp(tilesOf(kernel), 16), inputs * outputs);
  const sources = new Planes(filters.end, passes[0].tiles * inputs);
  const sums = new Planes(sources.end, passes[0].tiles * outputs);

  // Filters keep the order that they have, so that both sides of their transform run along it.
  const { right } = kernel;
  const byInput = Math.abs(right.strides[INPUTS]) <= Math.abs(right.strides[OUTPUTS]);
  const channels = byInput ? [OUTPUTS, INPUTS] : [INPUTS, OUTPUTS];
  const filterSizes = channels.map((axis) => kernel.sizes[axis]);
  const taps = square(3, (row, column) => ({
    ...right,
    offset: right.offset + row * right.strides[TAP_ROW] + column * right.strides[TAP_COLUMN],
    strides: channels.map((axis) => right.strides[axis]),
  }));
  const kernels: (LoopKernel | ContractKernel)[] = [
    mapOver(filterSizes, { program: WEIGHT_TRANSFORM, loads: taps, stores: filters.each(0, [filterSizes[1], 1]) }),
  ];

  const program = outputTransform(kernel);
  let tilesDone = 0;
  const weights = byInput ? filters.all(0, inputs, 1) : filters.all(0, 1, outputs);
  for (const { tiles, blocks } of passes) {
    const product = products(
      [tiles, outputs, inputs],
      sources.all(inputs, 0, 1),
      weights,
      sums.all(outputs, 1, 0),
      PRODUCT,
    );
    const after = blocks.map((block) => {
      const corners = <A extends Affine>(all: readonly A[]): A[] => all.flatMap((it) => block.corners(it, 2, OUTPUTS));
      const size = { ...WORKSPACE, offset: tilesDone, strides: [...denseStrides(block.sizes), 0] };
      tilesDone += sizeOf(block.sizes);
      return mapOver([...block.sizes, outputs], {
        program,
        reduced: [false, false, false, true],
        loads: [...block.places(sums, outputs), ...corners(kernel.loads)],
        // The first corner is stored last, over any that was moved onto it.
        stores: [...corners(kernel.stores).reverse(), size],
        indices: corners(kernel.indices),
        numbers: kernel.numbers,
      });
    });
    kernels.push(...blocks.map((block) => transformInputs(kernel, block, sources)), product, ...after);
  }
  return { kernels, workspaceBytes: 4 * sums.end };
}
