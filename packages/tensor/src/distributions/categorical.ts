import { type Shape, sizeOf } from "@kindling/graph";
import { formatShape, opError } from "../core/errors.ts";
import { broadcastShapes } from "../core/shape.ts";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { filled } from "../primitives/copy.ts";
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

const assertProbs = constraint("probs must be finite and 0 or more", (p) => p.ge(0).and(p.lt(Infinity)));
const assertTotal = constraint("each row of probs must add up to more than 0", (total) => total.gt(0));
const assertLargest = constraint("the largest of each row of logits must be finite", (x) => x.abs().lt(Infinity));
const assertWhole = constraint("a category must be a whole number", (x) => x.floor().eq(x));

/**
 * The distribution of an int32 index into the last dimension of `probs`, which need not add up to 1, or of `logits`,
 * where -Infinity rules a category out.
 */
export class Categorical extends Discrete {
  readonly batchShape: Shape;

  constructor(options: DiscreteOptions) {
    super("Categorical", options);
    const { given } = this;
    this.batchShape = given.shape.slice(0, -1);
    runOp("Categorical", () => {
      if (!given.shape.at(-1)) throw opError(`expected the shape [..., categories], not ${formatShape(given.shape)}`);
      if (!this.validates) return;
      if (this.hasLogits) return assertLargest(given.amax(-1));
      assertProbs(given);
      assertTotal(given.sum(-1));
    });
  }

  /** They add up to 1. */
  get probs(): Tensor {
    const { given } = this;
    return runOp("probs", () => (this.hasLogits ? given.softmax(-1) : given.div(given.sum(-1, { keepdim: true }))));
  }

  /** The logarithms of `probs`. */
  get logits(): Tensor {
    return runOp("logits", () => this.outcomes().logs);
  }

  get mode(): Tensor {
    return this.given.argmax(-1);
  }

  logProb(value: Tensor | number): Tensor {
    return runOp("logProb", () => {
      const index = asTensor("the value", value, this.given.device);
      if (this.validates && index.dtype !== "int32") assertWhole(index);
      const shape = broadcastShapes(index.shape, this.batchShape);
      const indices = index.to("int32").expand(shape).unsqueeze(-1);
      return this.logits
        .expand([...shape, this.given.size(-1)])
        .takeAlongDim(indices, -1)
        .squeeze(-1);
    });
  }

  entropy(): Tensor {
    return runOp("entropy", () => entropyTerms(this.outcomes()).sum(-1));
  }

  /** @internal */
  override divergenceFrom(other: Distribution): Tensor | null {
    if (!(other instanceof Categorical)) return null;
    const [own, others] = [this.given.size(-1), other.given.size(-1)];
    if (own !== others) throw opError(`one distribution has ${own} categories, and the other ${others}`);
    return divergenceTerms(this.outcomes(), other.outcomes()).sum(-1);
  }

  protected draw(shape: Shape): Tensor {
    if (sizeOf(shape) === 0) return filled(shape, 0, "int32", this.given.device);
    const rows = this.probs.reshape([-1, this.given.size(-1)]);
    return rows
      .multinomial(sizeOf(shape) / rows.size(0), { replacement: true })
      .t()
      .reshape(shape);
  }

  private outcomes(): Outcomes {
    return this.hasLogits ? outcomesOfLogs(this.given.logSoftmax(-1)) : outcomesOfProbs(this.probs);
  }
}
