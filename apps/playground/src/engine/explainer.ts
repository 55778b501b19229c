import {
  type CompileOptions,
  compile,
  type ExplainedPlan,
  explain,
  nn,
  optim,
  rand,
  randint,
  type Tensor,
} from "kindling";
import { BATCH_SIZE, CLASSES, SIDE } from "../protocol.ts";
import { Network } from "./classifier.ts";

/** Explaining a step runs it, so this has a network of its own. */
export class Explainer {
  readonly #net = new Network();
  readonly #optimizer = new optim.AdamW(this.#net.parameters());
  readonly #images = rand([BATCH_SIZE, 1, SIDE, SIDE]);
  readonly #labels = randint(CLASSES, [BATCH_SIZE]);

  constructor() {
    // The first step also makes the optimizer's state, so it is not typical.
    this.plan({});
  }

  plan(options: CompileOptions): ExplainedPlan {
    const step = compile((): Tensor => {
      this.#optimizer.zeroGrad();
      const loss = nn.crossEntropy(this.#net.forward(this.#images), this.#labels);
      loss.backward();
      this.#optimizer.step();
      return loss;
    }, options);
    return explain(step).plans[0];
  }
}
