import type { Tensor } from "@kindling/tensor";
import { check, checkOptions, is, sizeOf } from "@kindling/tensor/internal";
import { normal, uniform } from "./basic.ts";
import { assertRank } from "./fill.ts";

const GAINS = {
  linear: 1,
  conv1d: 1,
  conv2d: 1,
  conv3d: 1,
  conv_transpose1d: 1,
  conv_transpose2d: 1,
  conv_transpose3d: 1,
  sigmoid: 1,
  tanh: 5 / 3,
  relu: Math.SQRT2,
  selu: 3 / 4,
};

/** PyTorch's name for the function after a layer, which decides the gain. */
export type Nonlinearity = keyof typeof GAINS | "leaky_relu";

/** `gain` scales the spread of the values; it is 1 by default. */
export interface XavierOptions {
  readonly gain?: number;
}

export interface KaimingOptions {
  /** The negative slope of `"leaky_relu"`; 0 by default. */
  readonly a?: number;
  /** `"fan_in"`, the default, keeps the variance of activations; `"fan_out"` that of gradients. */
  readonly mode?: "fan_in" | "fan_out";
  readonly nonlinearity?: Nonlinearity;
}

/** The factor on a weight's standard deviation that makes up for an activation. `param` is a leaky ReLU's slope. */
export function calculateGain(nonlinearity: Nonlinearity, options?: { readonly param?: number }): number {
  const { param } = checkOptions("init.calculateGain", options, { param: is.finite.default(0.01) });
  check("init.calculateGain", "nonlinearity", nonlinearity, is.oneOf(...Object.keys(GAINS), "leaky_relu"));
  return nonlinearity === "leaky_relu" ? Math.sqrt(2 / (1 + param ** 2)) : GAINS[nonlinearity];
}

/** Uniform, with variance `gain² · 2 / (fanIn + fanOut)`. */
export function xavierUniform(target: Tensor, options?: XavierOptions): Tensor {
  return uniformWithStd(target, xavierStd("init.xavierUniform", target, options));
}

/** Normal, with variance `gain² · 2 / (fanIn + fanOut)`. */
export function xavierNormal(target: Tensor, options?: XavierOptions): Tensor {
  return normal(target, { std: xavierStd("init.xavierNormal", target, options) });
}

/** Uniform, with variance `gain² / fan`. */
export function kaimingUniform(target: Tensor, options?: KaimingOptions): Tensor {
  return uniformWithStd(target, kaimingStd("init.kaimingUniform", target, options));
}

/** Normal, with variance `gain² / fan`. */
export function kaimingNormal(target: Tensor, options?: KaimingOptions): Tensor {
  return normal(target, { std: kaimingStd("init.kaimingNormal", target, options) });
}

/** How many inputs reach one output of a weight `[out, in, ...kernel]`, and the reverse. */
export function fansOf({ shape: [outputs, inputs, ...kernel] }: Tensor): { fanIn: number; fanOut: number } {
  const field = sizeOf(kernel);
  return { fanIn: inputs * field, fanOut: outputs * field };
}

function xavierStd(name: string, target: Tensor, options?: XavierOptions): number {
  assertRank(name, target, 2);
  const { fanIn, fanOut } = fansOf(target);
  const { gain } = checkOptions(name, options, { gain: is.finite.default(1) });
  return gain * Math.sqrt(2 / Math.max(fanIn + fanOut, 1));
}

function kaimingStd(name: string, target: Tensor, options?: KaimingOptions): number {
  assertRank(name, target, 2);
  const { a, mode, nonlinearity } = checkOptions(name, options, {
    a: is.finite.default(0),
    mode: is.oneOf("fan_in", "fan_out").default("fan_in"),
    nonlinearity: is.string.default("leaky_relu"),
  });
  const { fanIn, fanOut } = fansOf(target);
  return calculateGain(nonlinearity, { param: a }) / Math.sqrt(Math.max(mode === "fan_in" ? fanIn : fanOut, 1));
}

function uniformWithStd(target: Tensor, std: number): Tensor {
  const bound = Math.sqrt(3) * std;
  return uniform(target, { a: -bound, b: bound });
}
