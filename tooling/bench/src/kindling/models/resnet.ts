import { nn, type Tensor } from "kindling";
import { Blocks, convNorm, type Model, type RunBlock } from "./model.ts";

export interface ResNetOptions {
  /** 1,000 by default. */
  classes?: number;
  /** "imagenet", the default, quarters the image's sides before the first block. "cifar" keeps them. */
  stem?: "imagenet" | "cifar";
  runBlock?: RunBlock;
}

/** A block's main path, and how many times `width` channels it puts out. */
interface BlockDesign {
  expansion: number;
  layers(inputs: number, width: number, stride: number): Model[];
}

const BASIC: BlockDesign = {
  expansion: 1,
  layers: (inputs: number, width: number, stride: number): Model[] => [
    ...convNorm(inputs, width, 3, stride),
    new nn.ReLU(),
    ...convNorm(width, width, 3),
  ],
};

const BOTTLENECK: BlockDesign = {
  expansion: 4,
  layers: (inputs: number, width: number, stride: number): Model[] => [
    ...convNorm(inputs, width, 1),
    new nn.ReLU(),
    ...convNorm(width, width, 3, stride),
    new nn.ReLU(),
    ...convNorm(width, 4 * width, 1),
  ],
};

class Residual extends nn.Module {
  body: Model;
  shortcut: Model | undefined;

  constructor({ expansion, layers }: BlockDesign, inputs: number, width: number, stride: number) {
    super();
    const outputs = width * expansion;
    this.body = new nn.Sequential(...layers(inputs, width, stride));
    if (stride !== 1 || inputs !== outputs) this.shortcut = new nn.Sequential(...convNorm(inputs, outputs, 1, stride));
  }

  forward(x: Tensor): Tensor {
    return this.body
      .forward(x)
      .add(this.shortcut?.forward(x) ?? x)
      .relu();
  }
}

/** Classifies `[batch, 3, height, width]`. */
export class ResNet extends nn.Module {
  stem: Model;
  blocks: Blocks;
  head: Model;

  constructor(design: BlockDesign, depths: number[], { classes = 1000, stem = "imagenet", runBlock }: ResNetOptions) {
    super();
    let channels = 64;
    this.stem =
      stem === "cifar"
        ? new nn.Sequential(...convNorm(3, channels, 3), new nn.ReLU())
        : new nn.Sequential(
            ...convNorm(3, channels, 7, 2),
            new nn.ReLU(),
            new nn.MaxPool2d(3, { stride: 2, padding: 1 }),
          );
    this.blocks = new Blocks([], runBlock);
    for (const [stage, depth] of depths.entries()) {
      const width = 64 << stage;
      for (let i = 0; i < depth; i++) {
        this.blocks.list.push(new Residual(design, channels, width, stage > 0 && i === 0 ? 2 : 1));
        channels = width * design.expansion;
      }
    }
    this.head = new nn.Sequential(new nn.AdaptiveAvgPool2d(1), new nn.Flatten(), new nn.Linear(channels, classes));
  }

  forward(images: Tensor): Tensor {
    return this.head.forward(this.blocks.forward(this.stem.forward(images)));
  }
}

export function resnet18(options: ResNetOptions = {}): ResNet {
  return new ResNet(BASIC, [2, 2, 2, 2], options);
}

export function resnet50(options: ResNetOptions = {}): ResNet {
  return new ResNet(BOTTLENECK, [3, 4, 6, 3], options);
}
