import { AdaptiveAvgPool2d, BatchNorm2d, Conv2d, Flatten, Linear, Module, Sequential } from "@kindling/nn";
import { maxPool2d, type Tensor } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import { Activation, type ActivationName, activationName } from "../blocks/activations.ts";
import { checkImages, type ModelInputs } from "../blocks/inputs.ts";
import { type ConfigOf, depth, readConfig, size } from "../config/read.ts";
import type { Architecture } from "./architecture.ts";

const RULES = {
  num_channels: size.default(3),
  embedding_size: size.default(64),
  hidden_sizes: is.listOf(size).default([256, 512, 1024, 2048]),
  depths: is.listOf(depth).default([3, 4, 6, 3]),
  layer_type: is.oneOf("basic", "bottleneck").default("bottleneck"),
  hidden_act: activationName.default("relu"),
  downsample_in_first_stage: is.boolean.default(false),
  downsample_in_bottleneck: is.boolean.default(false),
};

type Config = ConfigOf<typeof RULES>;

function convolution(from: number, to: number, kernel: number, stride: number, after: ActivationName): Sequential {
  return new Sequential({
    convolution: new Conv2d(from, to, kernel, { stride, padding: kernel >> 1, bias: false }),
    normalization: new BatchNorm2d(to),
    activation: new Activation(after),
  });
}

class Block extends Module {
  shortcut: Sequential | null;
  layer: Sequential;
  activation: Activation;

  constructor(config: Config, from: number, to: number, stride: number) {
    super();
    const narrow = to >> 2;
    const [first, second] = config.downsample_in_bottleneck ? [stride, 1] : [1, stride];
    this.shortcut = from === to && stride === 1 ? null : convolution(from, to, 1, stride, "linear");
    this.layer =
      config.layer_type === "basic"
        ? new Sequential(convolution(from, to, 3, stride, "relu"), convolution(to, to, 3, 1, "linear"))
        : new Sequential(
            convolution(from, narrow, 1, first, "relu"),
            convolution(narrow, narrow, 3, second, "relu"),
            convolution(narrow, to, 1, 1, "linear"),
          );
    this.activation = new Activation(config.hidden_act);
  }

  forward(input: Tensor): Tensor {
    return this.activation.forward(this.layer.forward(input).add(this.shortcut?.forward(input) ?? input));
  }
}

class ResNet extends Module {
  static override readonly stateNames = { stem: "embedder.embedder", stages: "encoder.stages" };

  stem: Sequential;
  stages: { layers: Sequential }[];
  readonly channels: number;

  constructor(config: Config) {
    super();
    const widths = [config.embedding_size, ...config.hidden_sizes];
    if (config.depths.length !== widths.length - 1)
      throw new Error("config.json: depths and hidden_sizes must be as long");
    this.stem = convolution(config.num_channels, widths[0], 7, 2, config.hidden_act);
    this.stages = config.hidden_sizes.map((width, stage) => {
      const first = new Block(config, widths[stage], width, stage > 0 || config.downsample_in_first_stage ? 2 : 1);
      const rest = Array.from({ length: config.depths[stage] - 1 }, () => new Block(config, width, width, 1));
      return { layers: new Sequential(first, ...rest) };
    });
    this.channels = config.num_channels;
  }

  forward(inputs: ModelInputs): Tensor {
    const stem = maxPool2d(this.stem.forward(checkImages(inputs, this.channels)), 3, { stride: 2, padding: 1 });
    return this.stages.reduce((hidden, { layers }) => layers.forward(hidden), stem);
  }
}

export const resnet: Architecture<Config, ResNet> = {
  name: "ResNet",
  prefix: "resnet",
  configure: (config) => readConfig("config.json", config, RULES),
  backbone: (config) => new ResNet(config),
  heads: {
    pooler: () => ({ layers: { pooler: new AdaptiveAvgPool2d(1) } }),
    ImageClassification: ({ hidden_sizes }, _, labels) => ({
      layers: {
        pooler: new AdaptiveAvgPool2d(1),
        flatten: new Flatten(),
        "classifier.1": new Linear(hidden_sizes[hidden_sizes.length - 1], labels),
      },
    }),
  },
};
