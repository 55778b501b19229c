import { data, nn, noGrad, optim, scope, type Tensor, TrainingModule } from "kindling";
import { type Feature, inputCount } from "./features.ts";
import type { Target } from "./target.ts";

const WIDTH = 64;

/** All that turns a table into the network's inputs, and its outputs into answers. */
export interface Schema {
  readonly features: readonly Feature[];
  readonly target: Target;
}

/** A number, or the index of a class with its probability. */
export interface Prediction {
  readonly value: number;
  readonly probability?: number;
}

export class TabularModel extends TrainingModule {
  readonly schema: Schema;
  readonly net: nn.Sequential;

  constructor(schema: Schema) {
    super();
    this.schema = schema;
    this.net = new nn.Sequential(
      new nn.Linear(inputCount(schema.features), WIDTH),
      new nn.ReLU(),
      new nn.Dropout({ p: 0.1 }),
      new nn.Linear(WIDTH, WIDTH),
      new nn.ReLU(),
      new nn.Linear(WIDTH, "classes" in schema.target ? schema.target.classes.length : 1),
    );
  }

  override trainingStep([x, y]: [Tensor, Tensor]): Tensor {
    const outputs = this.net.forward(x);
    return "classes" in this.schema.target ? nn.crossEntropy(outputs, y) : nn.mseLoss(outputs.flatten(), y);
  }

  override validationStep(batch: [Tensor, Tensor]): void {
    this.log("valLoss", this.trainingStep(batch));
  }

  override configureOptimizers(): optim.Optimizer {
    return new optim.AdamW(this.parameters(), { lr: 3e-3 });
  }

  /** One prediction for each sample of inputs, in the target's own units. */
  async predict(inputs: data.Dataset<Float32Array>): Promise<Prediction[]> {
    this.eval();
    const { target } = this.schema;
    const predictions: Prediction[] = [];
    for await (const x of new data.DataLoader(inputs, { batchSize: 1024 })) {
      const outputs = scope(() =>
        noGrad(() => ("classes" in target ? this.net.forward(x).softmax(-1) : this.net.forward(x))),
      );
      for (const row of await outputs.toArray(2)) predictions.push(interpret(row, target));
      outputs.dispose();
    }
    return predictions;
  }
}

function interpret(outputs: number[], target: Target): Prediction {
  if (!outputs.every(Number.isFinite)) throw new Error("a row's numbers are too far from those seen in training");
  if (!("classes" in target)) return { value: outputs[0] * target.deviation + target.mean };
  const probability = Math.max(...outputs);
  return { value: outputs.indexOf(probability), probability };
}
