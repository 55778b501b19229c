import {
  checkpoint,
  compile,
  manualSeed,
  memoryUsage,
  nn,
  optim,
  randint,
  randn,
  resetPeakMemory,
  scope,
  synchronize,
  type Tensor,
} from "kindling";
import { cnn, Gpt, type Model, type RunBlock, resnet50, runPlainly } from "../kindling/models/index.ts";
import { median } from "../median.ts";
import { CLASSES, GPT_TINY } from "../workloads.ts";

export const CASES = ["eager", "sequential", "breadthFirst", "minMemory", "checkpointed"] as const;
export type Case = (typeof CASES)[number];

export interface Measurement {
  case: Case;
  /** Everything on the device: weights, gradients, optimizer state, the batch and all temporaries. */
  peakBytes: number;
  ms: number;
}

interface Subject {
  defaultBatch: number;
  build(batch: number, runBlock: RunBlock): { model: nn.Module; loss(): Tensor };
}

function classifying(model: Model, x: Tensor, y: Tensor): ReturnType<Subject["build"]> {
  return { model, loss: (): Tensor => nn.crossEntropy(model.forward(x), y) };
}

export const MODELS = {
  resnet50: {
    defaultBatch: 16,
    build: (batch: number, runBlock: RunBlock): ReturnType<Subject["build"]> =>
      classifying(resnet50({ runBlock }), randn([batch, 3, 224, 224]), randint(1000, [batch])),
  },
  cnn: {
    defaultBatch: 64,
    build: (batch: number, runBlock: RunBlock): ReturnType<Subject["build"]> =>
      classifying(cnn(runBlock), randn([batch, 1, 28, 28]), randint(CLASSES, [batch])),
  },
  "gpt-tiny": {
    defaultBatch: 16,
    build(batch: number, runBlock: RunBlock): ReturnType<Subject["build"]> {
      const { vocab, context } = GPT_TINY;
      return classifying(
        new Gpt(GPT_TINY, runBlock),
        randint(vocab, [batch, context]),
        randint(vocab, [batch * context]),
      );
    },
  },
} satisfies Record<string, Subject>;

/** The first step makes the optimizer's state, and the second compiles the plan that uses it. */
const WARM_UP_STEPS = 2;
const MIN_STEPS = 3;
const MAX_STEPS = 30;
const BUDGET_MS = 3000;

/** Trains with SGD and momentum. Call it once in a process, so that no other case counts towards the peak. */
export async function measure(which: Case, subject: Subject, batch: number): Promise<Measurement> {
  manualSeed(1);
  const runBlock: RunBlock =
    which === "checkpointed" ? (block: Model, x: Tensor): Tensor => checkpoint(runPlainly, block, x) : runPlainly;
  const { model, loss } = subject.build(batch, runBlock);
  const optimizer = new optim.SGD(model.parameters(), { lr: 0.005, momentum: 0.9 });
  const train = (): void => {
    optimizer.zeroGrad();
    loss().backward();
    optimizer.step();
  };
  const step =
    which === "eager"
      ? (): void => scope(train)
      : compile(train, { schedule: which === "checkpointed" ? "minMemory" : which });

  resetPeakMemory();
  const times: number[] = [];
  for (let i = 0, spent = 0; times.length < MIN_STEPS || (times.length < MAX_STEPS && spent < BUDGET_MS); i++) {
    const start = performance.now();
    step();
    await synchronize();
    if (i >= WARM_UP_STEPS) spent += times[times.push(performance.now() - start) - 1];
  }
  return { case: which, peakBytes: memoryUsage().peakBytes, ms: median(times) };
}
