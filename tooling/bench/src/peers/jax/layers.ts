// jax-js moves an array into each op that takes it; `.ref` lends it for one more use.
import { numpy as np } from "@jax-js/jax";
import { integers, normal, sizeOf, uniform } from "../random.ts";

export type Dense = { w: np.Array; b: np.Array };
export type Affine = { gain: np.Array; bias: np.Array };
export type Tree = np.Array | Tree[] | { [key: string]: Tree };

/** A model as a pure function, with its initial state and its fixed batch. */
export interface Model<Params extends Tree> {
  params: Params;
  /** Batch norm's running statistics. */
  stats: np.Array[][];
  forward(params: Params, stats: np.Array[][], x: np.Array): [logits: np.Array, stats: np.Array[][]];
  x: np.Array;
  y: np.Array;
}

export function randn(shape: number[], std: number = 1): np.Array {
  return np.array(normal(shape, std), { shape });
}

export function ids(count: number, limit: number): np.Array {
  return np.array(integers(count, limit), { shape: [count], dtype: np.int32 });
}

export function constant(shape: number[], value: number): np.Array {
  return np.array(new Float32Array(sizeOf(shape)).fill(value), { shape });
}

/** The same initial scale as PyTorch's layers. */
export function weight(shape: number[], fanIn: number): np.Array {
  return np.array(uniform(shape, fanIn ** -0.5), { shape });
}

export function dense(inputs: number, outputs: number): Dense {
  return { w: weight([inputs, outputs], inputs), b: constant([outputs], 0) };
}

export function affine(shape: number[]): Affine {
  return { gain: constant(shape, 1), bias: constant(shape, 0) };
}

export function linear({ w, b }: Dense, x: np.Array): np.Array {
  return np.dot(x, w).add(b);
}
