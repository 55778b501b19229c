import { lax, nn, numpy as np } from "@jax-js/jax";
import { CLASSES, type Sizes } from "../../workloads.ts";
import { type Affine, affine, constant, type Dense, dense, ids, linear, type Model, randn, weight } from "./layers.ts";

export function mlp({ batch }: Sizes["mlp"]): Model<Dense[]> {
  return {
    params: [dense(784, 512), dense(512, 512), dense(512, CLASSES)],
    stats: [],
    forward: ([a, b, c]: Dense[], stats: np.Array[][], x: np.Array): [np.Array, np.Array[][]] => [
      linear(c, nn.relu(linear(b, nn.relu(linear(a, x))))),
      stats,
    ],
    x: randn([batch, 784]),
    y: ids(batch, CLASSES),
  };
}

type ConvBlock = Dense & Affine;
type CnnParams = [ConvBlock, ConvBlock, Dense, Dense];

function convParams(inputs: number, outputs: number): ConvBlock {
  return {
    w: weight([outputs, inputs, 3, 3], 9 * inputs),
    b: constant([outputs, 1, 1], 0),
    ...affine([outputs, 1, 1]),
  };
}

function runningStats(channels: number): np.Array[] {
  return [constant([1, channels, 1, 1], 0), constant([1, channels, 1, 1], 1)];
}

/** Convolution, batch norm, ReLU and pooling. */
function convBlock({ w, b, gain, bias }: ConvBlock, stats: np.Array[], input: np.Array): [np.Array, np.Array[]] {
  const x = lax.conv(input, w, [1, 1], "SAME").add(b);
  const mean = x.ref.mean([0, 2, 3], { keepdims: true });
  const centred = x.sub(mean.ref);
  const variance = np.square(centred.ref).mean([0, 2, 3], { keepdims: true });
  const blend = (now: np.Array, i: number): np.Array => stats[i].mul(0.9).add(lax.stopGradient(now).mul(0.1));
  const nextStats = [mean, variance.ref].map(blend);
  const normalised = centred.div(np.sqrt(variance.add(1e-5)));
  return [lax.reduceWindow(nn.relu(normalised.mul(gain).add(bias)), np.max, [2, 2], [2, 2]), nextStats];
}

export function cnn({ batch }: Sizes["cnn"]): Model<CnnParams> {
  return {
    params: [convParams(1, 32), convParams(32, 64), dense(3136, 128), dense(128, CLASSES)],
    stats: [runningStats(32), runningStats(64)],
    forward([conv1, conv2, hidden, head]: CnnParams, stats: np.Array[][], x: np.Array): [np.Array, np.Array[][]] {
      const [x1, stats1] = convBlock(conv1, stats[0], x);
      const [x2, stats2] = convBlock(conv2, stats[1], x1);
      return [linear(head, nn.relu(linear(hidden, x2.reshape([batch, 3136])))), [stats1, stats2]];
    },
    x: randn([batch, 1, 28, 28]),
    y: ids(batch, CLASSES),
  };
}
