import * as tf from "@tensorflow/tfjs";
import { CLASSES, type Sizes } from "../../workloads.ts";
import { ids, type Loss, oneHot, randn } from "./tensors.ts";

type Layer = tf.layers.Layer;

// The same initial scale as PyTorch's layers.
const initializer = tf.initializers.varianceScaling({ scale: 1 / 3, mode: "fanIn", distribution: "uniform" });

function dense(units: number, activation?: "relu"): Layer {
  return tf.layers.dense({ units, activation, kernelInitializer: initializer });
}

function conv(
  filters: number,
  kernelSize: number,
  { useBias = false, strides = 1 }: { useBias?: boolean; strides?: number } = {},
): Layer {
  return tf.layers.conv2d({ filters, kernelSize, strides, useBias, padding: "same", kernelInitializer: initializer });
}

function norm(): Layer {
  return tf.layers.batchNormalization({ momentum: 0.9, epsilon: 1e-5 });
}

function through(x: tf.SymbolicTensor, ...layers: Layer[]): tf.SymbolicTensor {
  return layers.reduce(
    (h: tf.SymbolicTensor, layer: Layer): tf.SymbolicTensor => layer.apply(h) as tf.SymbolicTensor,
    x,
  );
}

/** Puts a linear head on the features. Images are channels-last, the library's own layout. */
function classifier(batch: number, inputs: tf.SymbolicTensor, features: tf.SymbolicTensor): Loss {
  const model = tf.model({ inputs, outputs: through(features, dense(CLASSES)) });
  const x = randn([batch, ...inputs.shape.slice(1).map(Number)]);
  const y = oneHot(ids(batch, CLASSES), CLASSES);
  return (): tf.Scalar => tf.losses.softmaxCrossEntropy(y, model.apply(x, { training: true }) as tf.Tensor);
}

function sequential(batch: number, shape: number[], layers: Layer[]): Loss {
  const inputs = tf.input({ shape });
  return classifier(batch, inputs, through(inputs, ...layers));
}

export function mlp({ batch }: Sizes["mlp"]): Loss {
  return sequential(batch, [784], [dense(512, "relu"), dense(512, "relu")]);
}

export function cnn({ batch }: Sizes["cnn"]): Loss {
  const block = (filters: number): Layer[] => [
    conv(filters, 3, { useBias: true }),
    norm(),
    tf.layers.reLU(),
    tf.layers.maxPooling2d({ poolSize: 2 }),
  ];
  return sequential(batch, [28, 28, 1], [...block(32), ...block(64), tf.layers.flatten(), dense(128, "relu")]);
}

export function lstm({ batch, length, features, hidden }: Sizes["lstm"]): Loss {
  const layer = tf.layers.lstm({
    units: hidden,
    recurrentActivation: "sigmoid",
    kernelInitializer: initializer,
    recurrentInitializer: initializer,
  });
  return sequential(batch, [length, features], [layer]);
}

export function separable({ batch, channels, side }: Sizes["separable"]): Loss {
  const depthwise = tf.layers.depthwiseConv2d({ kernelSize: 3, padding: "same", useBias: false });
  const block = [depthwise, norm(), tf.layers.reLU(), conv(2 * channels, 1), norm(), tf.layers.reLU()];
  return sequential(batch, [side, side, channels], [...block, tf.layers.globalAveragePooling2d({})]);
}

function residual(x: tf.SymbolicTensor, width: number, strides: number): tf.SymbolicTensor {
  const body = through(x, conv(width, 3, { strides }), norm(), tf.layers.reLU(), conv(width, 3), norm());
  const shortcut = strides === 1 ? x : through(x, conv(width, 1, { strides }), norm());
  return through(tf.layers.add().apply([body, shortcut]) as tf.SymbolicTensor, tf.layers.reLU());
}

export function resnet18({ batch }: Sizes["resnet18"]): Loss {
  const inputs = tf.input({ shape: [32, 32, 3] });
  let x = through(inputs, conv(64, 3), norm(), tf.layers.reLU());
  for (const width of [64, 128, 256, 512]) x = residual(residual(x, width, width === 64 ? 1 : 2), width, 1);
  return classifier(batch, inputs, through(x, tf.layers.globalAveragePooling2d({})));
}
