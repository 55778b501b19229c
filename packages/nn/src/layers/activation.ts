import {
  elu,
  gelu,
  glu,
  hardsigmoid,
  hardswish,
  hardtanh,
  leakyRelu,
  logSoftmax,
  logsigmoid,
  mish,
  relu,
  relu6,
  scope,
  sigmoid,
  silu,
  softmax,
  softplus,
  type Tensor,
  tanh,
  where,
} from "@kindling/tensor";
import { constant } from "../init/basic.ts";
import { layerError } from "../module/running.ts";
import { assertSizes, nameOf, show } from "../options.ts";
import { Configured, Optionless } from "./configured.ts";
import { newParameter } from "./weights.ts";

/** `max(x, 0)`. */
export class ReLU extends Optionless {
  forward(input: Tensor): Tensor {
    return relu(input);
  }
}

/** ReLU, capped at 6. */
export class ReLU6 extends Optionless {
  forward(input: Tensor): Tensor {
    return relu6(input);
  }
}

/** `1 / (1 + exp(-x))`. */
export class Sigmoid extends Optionless {
  forward(input: Tensor): Tensor {
    return sigmoid(input);
  }
}

/** The hyperbolic tangent. */
export class Tanh extends Optionless {
  forward(input: Tensor): Tensor {
    return tanh(input);
  }
}

/** `x · sigmoid(x)`, also called swish. */
export class SiLU extends Optionless {
  forward(input: Tensor): Tensor {
    return silu(input);
  }
}

/** `x · tanh(softplus(x))`. */
export class Mish extends Optionless {
  forward(input: Tensor): Tensor {
    return mish(input);
  }
}

/** `log(sigmoid(x))`, without underflow. */
export class LogSigmoid extends Optionless {
  forward(input: Tensor): Tensor {
    return logsigmoid(input);
  }
}

/** `relu6(x + 3) / 6`. */
export class Hardsigmoid extends Optionless {
  forward(input: Tensor): Tensor {
    return hardsigmoid(input);
  }
}

/** `x · hardsigmoid(x)`. */
export class Hardswish extends Optionless {
  forward(input: Tensor): Tensor {
    return hardswish(input);
  }
}

/** ReLU with a slope, 0.01 by default, below zero. */
export class LeakyReLU extends Configured<{ readonly negativeSlope?: number }> {
  constructor(options?: Partial<LeakyReLU["options"]>) {
    super(options, { negativeSlope: 0.01 });
  }

  forward(input: Tensor): Tensor {
    return leakyRelu(input, this.options);
  }
}

/** `x` above zero and `alpha · (exp(x) - 1)` below. */
export class ELU extends Configured<{ readonly alpha?: number }> {
  constructor(options?: Partial<ELU["options"]>) {
    super(options, { alpha: 1 });
  }

  forward(input: Tensor): Tensor {
    return elu(input, this.options);
  }
}

/** `x · Φ(x)`, exactly or by the tanh approximation. */
export class GELU extends Configured<{ readonly approximate?: "none" | "tanh" }> {
  constructor(options?: Partial<GELU["options"]>) {
    super(options, { approximate: "none" });
  }

  forward(input: Tensor): Tensor {
    return gelu(input, this.options);
  }
}

/** `log(1 + exp(beta · x)) / beta`. */
export class Softplus extends Configured<{ readonly beta?: number; readonly threshold?: number }> {
  constructor(options?: Partial<Softplus["options"]>) {
    super(options, { beta: 1, threshold: 20 });
  }

  forward(input: Tensor): Tensor {
    return softplus(input, this.options);
  }
}

/** Clamps to between `minVal` (-1) and `maxVal` (1). */
export class Hardtanh extends Configured<{ readonly minVal?: number; readonly maxVal?: number }> {
  constructor(options?: Partial<Hardtanh["options"]>) {
    super(options, { minVal: -1, maxVal: 1 });
  }

  forward(input: Tensor): Tensor {
    return hardtanh(input, this.options);
  }
}

/** Gates the first half of `dim` (the last) by the sigmoid of the second. */
export class GLU extends Configured<{ readonly dim?: number }> {
  constructor(options?: Partial<GLU["options"]>) {
    super(options, { dim: -1 });
  }

  forward(input: Tensor): Tensor {
    return glu(input, this.options);
  }
}

/** Its `dim` has no default, as PyTorch's is a deprecated guess. */
export abstract class AlongDim extends Configured<{ readonly dim: number }> {
  constructor(options: { readonly dim: number }) {
    super(options, { dim: Number.NaN });
    if (!Number.isInteger(this.options.dim)) throw new TypeError(`${nameOf(this)}: give a dim, such as { dim: -1 }`);
  }
}

/** Turns scores into probabilities that sum to 1 along `dim`. */
export class Softmax extends AlongDim {
  forward(input: Tensor): Tensor {
    return softmax(input, this.options);
  }
}

/** The logarithm of `Softmax`, without underflow. */
export class LogSoftmax extends AlongDim {
  forward(input: Tensor): Tensor {
    return logSoftmax(input, this.options);
  }
}

/** A leaky ReLU that learns its slope: one for all, or one for each channel (dimension 1). */
export class PReLU extends Configured<{ readonly numParameters?: number; readonly init?: number }> {
  weight: Tensor;

  constructor(options?: Partial<PReLU["options"]>) {
    super(options, { numParameters: 1, init: 0.25 });
    const { numParameters } = this.options;
    assertSizes(this, { numParameters });
    this.weight = newParameter([numParameters]);
    this.resetParameters();
  }

  resetParameters(): void {
    constant(this.weight, this.options.init);
  }

  forward(input: Tensor): Tensor {
    const slopes = this.weight.numel();
    if (slopes !== 1 && input.shape[1] !== slopes) {
      throw layerError(this, `expected [batch, ${slopes}, ...], but the input is ${show(input.shape)}`);
    }
    const shape = input.shape.map((_, dim) => (dim === 1 ? slopes : 1));
    return scope(() => where(input.gt(0), input, input.mul(this.weight.reshape(shape))));
  }
}
