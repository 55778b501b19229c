import { show } from "@kindling/dispatch";
import type { Expr, Shape } from "@kindling/graph";
import { noGrad } from "../autograd/modes.ts";
import { type Stateful, stateFields } from "../core/children.ts";
import type { Device } from "../core/devices.ts";
import { opError } from "../core/errors.ts";
import { isTensor } from "../core/identity.ts";
import { checkedShape } from "../core/shape.ts";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { full } from "../ops/create/constant.ts";
import { guardFloat } from "../ops/guard-float.ts";
import { Formula, map } from "../primitives/map.ts";

/** What every distribution takes. */
export interface DistributionOptions {
  /** Whether parameters, and values given to `logProb`, are checked to be in range. They are by default. */
  readonly validateArgs?: boolean;
}

/**
 * A batch of independent probability distributions. It computes from the tensors that it was given whenever it is
 * asked, so gradients reach them, and returning it from a scope or a compiled function keeps them.
 */
export abstract class Distribution implements Stateful {
  /** The shape of one sample. */
  abstract readonly batchShape: Shape;
  /** The most likely value. */
  abstract get mode(): Tensor;

  /** Draws values of shape `[...sampleShape, ...batchShape]`, through which no gradient flows. */
  sample(sampleShape: Shape = []): Tensor {
    return runOp("sample", () => noGrad(() => this.draw(this.shapeOf(sampleShape))));
  }

  /** Like `sample`, but gradients flow to the parameters. Only a continuous distribution has it. */
  rsample(sampleShape: Shape = []): Tensor {
    return runOp("rsample", () => this.draw(this.shapeOf(sampleShape)));
  }

  /** The logarithm of the probability, or of the density, of values that broadcast with `batchShape`. */
  abstract logProb(value: Tensor | number): Tensor;

  /** In nats, for each distribution of the batch. */
  abstract entropy(): Tensor;

  abstract [stateFields](): [name: string, value: unknown][];

  /** @internal Null if it knows no formula. */
  divergenceFrom(_other: Distribution): Tensor | null {
    return null;
  }

  protected abstract draw(shape: Shape): Tensor;

  private shapeOf(sampleShape: Shape): Shape {
    if (Array.isArray(sampleShape)) return [...checkedShape(sampleShape), ...this.batchShape];
    throw opError(`the shape must be a list of sizes, such as [10], not ${show(sampleShape)}`, TypeError);
  }
}

/** The Kullback-Leibler divergence KL(p ‖ q) of two distributions of one kind, whose batch shapes broadcast. */
export function klDivergence(p: Distribution, q: Distribution): Tensor {
  return runOp("klDivergence", () => {
    const divergence = p instanceof Distribution && p.divergenceFrom(q);
    if (divergence) return divergence;
    const [first, second] = [p, q].map((each) => (each instanceof Distribution ? each.constructor.name : show(each)));
    throw opError(`it takes two distributions of one kind, not ${first} and ${second}`, TypeError);
  });
}

export function asTensor(name: string, value: Tensor | number | undefined, device?: Device): Tensor {
  if (typeof value === "number") return full([], value, { dtype: "float32", device });
  if (isTensor(value)) return value;
  throw opError(`${name} must be a tensor or a number, not ${show(value)}`, TypeError);
}

/** A function that checks each element of a tensor, on its device. */
/* @__NO_SIDE_EFFECTS__ */
export function constraint(rule: string, holds: (x: Expr) => Expr): (values: Tensor) => void {
  const formula = new Formula((x: Expr): Expr => guardFloat(x.cast("f32"), holds(x.cast("f32")), rule));
  return (values: Tensor): void => void map(formula, [values]);
}
