import { nn, type Tensor } from "kindling";

/** A module from one tensor to another. */
export type Model = nn.Module & { forward(x: Tensor): Tensor };

/** Runs one of a model's repeated blocks; a place for `checkpoint`. */
export type RunBlock = (block: Model, x: Tensor) => Tensor;

export const runPlainly: RunBlock = (block: Model, x: Tensor): Tensor => block.forward(x);

/** The rows of a table of positions that tokens of `[batch, length]` take. */
export function positionsFor({ shape: [, length] }: Tensor, table: Tensor): Tensor {
  return length === table.shape[0] ? table : table.narrow(0, 0, length);
}

export function convNorm(
  inputs: number,
  outputs: number,
  kernel: number,
  stride: number = 1,
  groups: number = 1,
): Model[] {
  return [
    new nn.Conv2d(inputs, outputs, kernel, { stride, groups, padding: kernel >> 1, bias: false }),
    new nn.BatchNorm2d(outputs),
  ];
}

/** Blocks in sequence, each run through `runBlock`. */
export class Blocks extends nn.Module {
  list: Model[];
  readonly #runBlock: RunBlock;

  constructor(list: Model[], runBlock: RunBlock = runPlainly) {
    super();
    this.list = list;
    this.#runBlock = runBlock;
  }

  forward(input: Tensor): Tensor {
    return this.list.reduce((x: Tensor, block: Model): Tensor => this.#runBlock(block, x), input);
  }
}
