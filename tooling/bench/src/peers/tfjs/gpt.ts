import * as tf from "@tensorflow/tfjs";
import type { Sizes } from "../../workloads.ts";
import { gelu, ids, type Loss, oneHot, randn } from "./tensors.ts";

type Layer = (x: tf.Tensor) => tf.Tensor;

function linear(inputs: number, outputs: number): Layer {
  const b = tf.variable(randn([inputs, outputs], 0.02));
  const bias = tf.variable(tf.zeros([outputs]));
  return (a: tf.Tensor): tf.Tensor => tf.fused.matMul({ a, b, bias });
}

function layerNorm(width: number): Layer {
  const gain = tf.variable(tf.ones([width]));
  const bias = tf.variable(tf.zeros([width]));
  return (x: tf.Tensor): tf.Tensor => {
    const centred = x.sub(x.mean(-1, true));
    return centred.mul(centred.square().mean(-1, true).add(1e-5).rsqrt()).mul(gain).add(bias);
  };
}

function causalMask(context: number): tf.Tensor {
  const mask = new Float32Array(context * context);
  for (let row = 0; row < context; row++) mask.fill(-1e9, row * context + row + 1, (row + 1) * context);
  return tf.tensor(mask, [context, context]);
}

function block({ width, heads, context, batch }: Sizes["gpt"]): Layer {
  const [norm1, qkv, project] = [layerNorm(width), linear(width, 3 * width), linear(width, width)];
  const [norm2, up, down] = [layerNorm(width), linear(width, 4 * width), linear(4 * width, width)];
  const mask = causalMask(context);
  const headSize = width / heads;
  const toHeads = (x: tf.Tensor): tf.Tensor => x.reshape([batch, context, heads, headSize]).transpose([0, 2, 1, 3]);
  return (x: tf.Tensor): tf.Tensor => {
    const [q, k, v] = tf.split(qkv(norm1(x)), 3, 1).map(toHeads);
    const weights = tf
      .matMul(q.mul(headSize ** -0.5), k, false, true)
      .add(mask)
      .softmax();
    const mixed = x.add(project(weights.matMul(v).transpose([0, 2, 1, 3]).reshape([-1, width])));
    return mixed.add(down(gelu(up(norm2(mixed)))));
  };
}

export function gpt(sizes: Sizes["gpt"]): Loss {
  const { layers, width, context, vocab, batch } = sizes;
  const table = tf.variable(randn([vocab, width], 0.02));
  const positions = tf.variable(randn([context, width], 0.02));
  const body = [...Array.from({ length: layers }, (): Layer => block(sizes)), layerNorm(width)];
  const tokens = ids(batch * context, vocab);
  const targets = oneHot(ids(batch * context, vocab), vocab);
  return (): tf.Scalar => {
    // The gradient of gather needs UnsortedSegmentSum, which the WebAssembly backend lacks.
    const embedded = tf.getBackend() === "webgpu" ? tf.gather(table, tokens) : oneHot(tokens, vocab).matMul(table);
    let x: tf.Tensor = embedded.reshape([batch, context, width]).add(positions).reshape([-1, width]);
    for (const layer of body) x = layer(x);
    return tf.losses.softmaxCrossEntropy(targets, tf.matMul(x, table, false, true));
  };
}
