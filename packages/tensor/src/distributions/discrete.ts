import { stateFields } from "../core/children.ts";
import { opError } from "../core/errors.ts";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { checkOptions } from "../options/check.ts";
import * as is from "../options/is.ts";
import { asTensor, Distribution, type DistributionOptions } from "./distribution.ts";

/** Either the probabilities or the logits. */
export type DiscreteOptions<Value = Tensor> = DistributionOptions &
  ({ readonly probs: Value; readonly logits?: undefined } | { readonly logits: Value; readonly probs?: undefined });

/** What is known of outcomes, element by element. */
export interface Outcomes {
  readonly probs: Tensor;
  readonly logs: Tensor;
  /** Not the same as a probability of 0, to which that of a low logit rounds. */
  readonly impossible: Tensor;
}

/** As in PyTorch, a given probability stays this far from 0 and 1 in a logarithm, which is therefore finite. */
const MARGIN = 2 ** -23;

/** A distribution over a few outcomes, given by probabilities or by logits. */
export abstract class Discrete extends Distribution {
  protected readonly given: Tensor;
  protected readonly hasLogits: boolean;
  protected readonly validates: boolean;

  constructor(name: string, options: DiscreteOptions<Tensor | number>) {
    super();
    const { probs, logits, validateArgs } = checkOptions(name, options, {
      probs: is.optional(is.anything),
      logits: is.optional(is.anything),
      validateArgs: is.boolean.default(true),
    });
    this.hasLogits = logits !== undefined;
    if (this.hasLogits === (probs !== undefined)) throw new TypeError(`${name}: give either { probs } or { logits }`);
    this.given = runOp(name, () => asTensor(this.hasLogits ? "logits" : "probs", logits ?? probs));
    this.validates = validateArgs;
  }

  /** A discrete value has no gradient, so this throws. */
  override rsample(): never {
    throw opError("rsample: no gradient flows through a discrete value. Use sample(), and its logProb().", TypeError);
  }

  [stateFields](): [name: string, value: unknown][] {
    return [[this.hasLogits ? "logits" : "probs", this.given]];
  }
}

export function outcomesOfProbs(probs: Tensor): Outcomes {
  return { probs, logs: probs.clamp(MARGIN, 1 - MARGIN).log(), impossible: probs.eq(0) };
}

export function outcomesOfLogs(logs: Tensor): Outcomes {
  return { probs: logs.exp(), logs, impossible: logs.eq(-Infinity) };
}

// Logarithms are masked before they are multiplied, so that an impossible outcome makes no gradient NaN.

export function entropyTerms({ probs, logs }: Outcomes): Tensor {
  return probs.mul(logs.maskedFill(logs.eq(-Infinity), 0)).neg();
}

export function divergenceTerms(p: Outcomes, q: Outcomes): Tensor {
  const logRatio = p.logs.sub(q.logs).maskedFill(p.impossible.logicalOr(q.impossible), 0);
  return p.probs.mul(logRatio).maskedFill(q.impossible.logicalAnd(p.impossible.logicalNot()), Infinity);
}
