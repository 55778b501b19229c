import type { Affine, ContractKernel } from "@kindling/graph";
import { WORKSPACE } from "../../codegen/kernel-builder.ts";
import { placesOf, roundUp } from "../../codegen/sizes.ts";
import { partitionKernel, type Targets } from "../partition-kernel.ts";
import {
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
  transformInputs,
} from "./tiles.ts";
import { ADDED_PRODUCT, gradientTransform, PRODUCT, tapsTransform } from "./transforms.ts";

/**
 * The transpose of the convolution in tiles: tiles of the input and of the result's gradient are transformed; 16 matrix
 * products sum over all of them; and a last transform gives 3 by 3 taps. Each channel of one side has a size.
 */
export function weightGradientInTiles(kernel: ContractKernel, targets: Targets): Tiled {
  const [inputs, outputs] = [kernel.sizes[INPUTS], kernel.sizes[OUTPUTS]];
  const passes = bandsOf(kernel, TILES_PER_PASS).flatMap(({ sizes, at }) => placesOf(sizes).map(at));
  const sums = new Planes(roundUp(Math.max(inputs, outputs), 16), inputs * outputs);
  const sources = new Planes(sums.end, passes[0].tiles * inputs);
  const gradients = new Planes(sources.end, passes[0].tiles * outputs);

  const channels = channelsOf(kernel);
  const [rows, columns] = channels.map((axis) => kernel.sizes[axis]);
  const [left, right] = channels.map((axis) => (axis === INPUTS ? sources : gradients));
  const kernels = passes.flatMap(({ tiles, blocks }, pass) => [
    ...blocks.map((block) => transformInputs(kernel, block, sources)),
    ...blocks.map((block) =>
      mapOver([...block.sizes, outputs], {
        program: gradientTransform(block.results),
        loads: block.corners(kernel.right, 2, OUTPUTS),
        stores: block.places(gradients, outputs),
      }),
    ),
    products(
      [rows, columns, tiles],
      left.all(1, 0, rows),
      right.all(0, 1, columns),
      sums.all(columns, 1, 0),
      pass === 0 ? PRODUCT : ADDED_PRODUCT,
    ),
  ]);

  const taps = <A extends Affine>(all: readonly A[]): A[] =>
    all.flatMap(({ offset, strides }, i) =>
      square(3, (row, column) => ({
        ...all[i],
        offset: offset + row * strides[TAP_ROW] + column * strides[TAP_COLUMN],
        strides: channels.map((axis) => strides[axis]),
      })),
    );
  const last = mapOver([rows, columns], {
    program: tapsTransform(kernel),
    reduced: [false, true],
    loads: [...sums.each(0, [columns, 1]), ...taps(kernel.loads)],
    stores: [...taps(kernel.stores).reverse(), { ...WORKSPACE, strides: [1, 0] }],
    indices: taps(kernel.indices),
    numbers: kernel.numbers,
  });
  const stages = [...kernels, last].flatMap((each) => partitionKernel(each, targets));
  return { chains: [once(stages)], sizeCount: rows, workspaceBytes: 4 * gradients.end };
}

/** In the order in which the gradient is stored. */
function channelsOf({ stores: [{ strides }] }: ContractKernel): number[] {
  return strides[INPUTS] <= strides[OUTPUTS] ? [OUTPUTS, INPUTS] : [INPUTS, OUTPUTS];
}
