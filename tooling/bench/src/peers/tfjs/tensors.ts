import * as tf from "@tensorflow/tfjs";
import { integers, normal } from "../random.ts";

/** Computes a model's loss on its fixed batch. */
export type Loss = () => tf.Scalar;

export function randn(shape: number[], std: number = 1): tf.Tensor {
  return tf.tensor(normal(shape, std), shape);
}

export function ids(count: number, limit: number): tf.Tensor1D {
  return tf.tensor1d(integers(count, limit), "int32");
}

/** `tf.oneHot`'s own dtype argument gives garbage on WebAssembly. */
export function oneHot(indices: tf.Tensor, classes: number): tf.Tensor {
  return tf.oneHot(indices, classes).toFloat();
}

const GELU_SCALE = 2 * Math.sqrt(2 / Math.PI);

/** There is no fused GELU. (1 + tanh(u)) / 2 = sigmoid(2u) is the same function in the fewest kernels. */
export function gelu(x: tf.Tensor): tf.Tensor {
  const slope = x
    .square()
    .mul(0.044715 * GELU_SCALE)
    .add(GELU_SCALE);
  return x.mul(x.mul(slope).sigmoid());
}
