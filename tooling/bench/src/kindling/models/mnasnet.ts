import { nn, type Tensor } from "kindling";
import { IMAGENET_CLASSES } from "../../workloads.ts";
import { convNorm, type Model } from "./model.ts";

const STAGES: [outputs: number, kernel: number, stride: number, expansion: number, blocks: number][] = [
  [24, 3, 2, 3, 3],
  [40, 5, 2, 3, 3],
  [80, 5, 2, 6, 3],
  [96, 3, 1, 6, 2],
  [192, 5, 2, 6, 4],
  [320, 3, 1, 6, 1],
];

/** A depthwise convolution, and a pointwise one with no activation. */
function filterAndProject(inputs: number, outputs: number, kernel: number, stride: number): Model[] {
  return [...convNorm(inputs, inputs, kernel, stride, inputs), new nn.ReLU(), ...convNorm(inputs, outputs, 1)];
}

class InvertedResidual extends nn.Module {
  body: Model;
  skips: boolean;

  constructor(inputs: number, outputs: number, kernel: number, stride: number, expansion: number) {
    super();
    const wide = inputs * expansion;
    this.body = new nn.Sequential(
      ...convNorm(inputs, wide, 1),
      new nn.ReLU(),
      ...filterAndProject(wide, outputs, kernel, stride),
    );
    this.skips = stride === 1 && inputs === outputs;
  }

  forward(x: Tensor): Tensor {
    const y = this.body.forward(x);
    return this.skips ? y.add(x) : y;
  }
}

/** MnasNet 1.0, without dropout: MobileNetV2's blocks, 3x3 and 5x5. Classifies `[batch, 3, height, width]`. */
export function mnasnet(): Model {
  let channels = 16;
  const layers = [...convNorm(3, 32, 3, 2), new nn.ReLU(), ...filterAndProject(32, channels, 3, 1)];
  for (const [outputs, kernel, stride, expansion, blocks] of STAGES) {
    for (let i = 0; i < blocks; i++) {
      layers.push(new InvertedResidual(channels, outputs, kernel, i === 0 ? stride : 1, expansion));
      channels = outputs;
    }
  }
  const head = [new nn.AdaptiveAvgPool2d(1), new nn.Flatten(), new nn.Linear(1280, IMAGENET_CLASSES)];
  return new nn.Sequential(...layers, ...convNorm(channels, 1280, 1), new nn.ReLU(), ...head);
}
