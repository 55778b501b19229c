import { Dropout, Module } from "@kindling/nn";
import { gelu, hardswish, leakyRelu, mish, relu, relu6, sigmoid, silu, type Tensor, tanh } from "@kindling/tensor";
import { blankCopy, is, type Type } from "@kindling/tensor/internal";

type Unary = (input: Tensor) => Tensor;

const tanhGelu: Unary = (x) => gelu(x, { approximate: "tanh" });
const table = <Name extends string>(functions: Record<Name, Unary>): Record<Name, Unary> => functions;

/** By their names in a config. */
const FUNCTIONS = table({
  gelu,
  gelu_python: gelu,
  gelu_new: tanhGelu,
  gelu_fast: tanhGelu,
  gelu_accurate: tanhGelu,
  gelu_pytorch_tanh: tanhGelu,
  quick_gelu: (x) => x.mul(x.mul(1.702).sigmoid()),
  relu,
  relu2: (x) => x.relu().square(),
  relu6,
  leaky_relu: leakyRelu,
  silu,
  swish: silu,
  hardswish,
  mish,
  sigmoid,
  tanh,
  linear: (x) => x,
});

export type ActivationName = keyof typeof FUNCTIONS;

export const activationName: Type<ActivationName> = is.oneOf(...(Object.keys(FUNCTIONS) as ActivationName[]));

/** A function without weights, as a layer. */
export class Activation extends Module {
  readonly #apply: Unary;

  constructor(apply: ActivationName | Unary) {
    super();
    this.#apply = typeof apply === "string" ? FUNCTIONS[apply] : apply;
  }

  /** @internal */
  override [blankCopy](): object {
    return Reflect.construct(Activation, [this.#apply], this.constructor);
  }

  forward(input: Tensor): Tensor {
    return this.#apply(input);
  }
}

/** Nothing where it would do nothing, as each call of a layer adds to the time for a generated token. */
export function optionalDropout(p = 0): Dropout | null {
  return p > 0 ? new Dropout({ p }) : null;
}
