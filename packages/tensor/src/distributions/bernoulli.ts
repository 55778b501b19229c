import type { Shape } from "@kindling/graph";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { logsigmoid } from "../ops/elementwise/functions.ts";
import {
  Discrete,
  type DiscreteOptions,
  divergenceTerms,
  entropyTerms,
  type Outcomes,
  outcomesOfLogs,
  outcomesOfProbs,
} from "./discrete.ts";
import { asTensor, constraint, type Distribution } from "./distribution.ts";

const assertProbs = constraint("probs must be between 0 and 1", (p) => p.ge(0).and(p.le(1)));
const assertLogits = constraint("logits must be numbers", (x) => x.isNan().not());
const assertBinary = constraint("values must be 0 or 1, unless validateArgs is false", (x) => x.eq(0).or(x.eq(1)));

/** The distribution of a float that is 1 with probability `probs`, or `sigmoid(logits)`, and otherwise 0. */
export class Bernoulli extends Discrete {
  readonly batchShape: Shape;

  constructor(options: DiscreteOptions<Tensor | number>) {
    super("Bernoulli", options);
    this.batchShape = this.given.shape;
    if (this.validates) runOp("Bernoulli", () => (this.hasLogits ? assertLogits : assertProbs)(this.given));
  }

  get probs(): Tensor {
    return this.hasLogits ? this.given.sigmoid() : this.given.expand(this.batchShape);
  }

  /** The log-odds. */
  get logits(): Tensor {
    if (this.hasLogits) return this.given.expand(this.batchShape);
    return runOp("logits", () =>
      this.outcomes()
        .map(({ logs }) => logs)
        .reduce((one, zero) => one.sub(zero)),
    );
  }

  get mean(): Tensor {
    return this.probs;
  }

  /** NaN where both values are as likely. */
  get mode(): Tensor {
    const { given } = this;
    const even = this.hasLogits ? 0 : 0.5;
    return runOp("mode", () => given.gt(even).to(given.dtype).maskedFill(given.eq(even), NaN));
  }

  get variance(): Tensor {
    return runOp("variance", () =>
      this.outcomes()
        .map(({ probs }) => probs)
        .reduce((one, zero) => one.mul(zero)),
    );
  }

  logProb(value: Tensor | number): Tensor {
    return runOp("logProb", () => {
      const given = asTensor("the value", value, this.given.device);
      if (this.validates) assertBinary(given);
      const [one, zero] = this.outcomes();
      const share = given.to(one.logs.dtype);
      return weighted(one.logs, share).add(weighted(zero.logs, share.neg().add(1)));
    });
  }

  entropy(): Tensor {
    return runOp("entropy", () =>
      this.outcomes()
        .map(entropyTerms)
        .reduce((one, zero) => one.add(zero)),
    );
  }

  /** @internal */
  override divergenceFrom(other: Distribution): Tensor | null {
    if (!(other instanceof Bernoulli)) return null;
    const [p, q] = [this.outcomes(), other.outcomes()];
    return divergenceTerms(p[0], q[0]).add(divergenceTerms(p[1], q[1]));
  }

  protected draw(shape: Shape): Tensor {
    return this.probs.expand(shape).bernoulli();
  }

  private outcomes(): [one: Outcomes, zero: Outcomes] {
    const { given } = this;
    if (this.hasLogits) return [outcomesOfLogs(logsigmoid(given)), outcomesOfLogs(logsigmoid(given.neg()))];
    return [outcomesOfProbs(given), outcomesOfProbs(given.neg().add(1))];
  }
}

/** An outcome that did not happen counts for nothing, even if it is impossible. */
function weighted(logs: Tensor, share: Tensor): Tensor {
  const isVoid = logs.eq(-Infinity).logicalAnd(share.eq(0));
  return logs.expand(isVoid.shape).maskedFill(isVoid, 0).mul(share);
}
