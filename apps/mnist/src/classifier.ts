import { type Checkpoint, metrics, nn, type OptimizerConfig, optim, type Tensor, TrainingModule } from "kindling";

export const CLASSES = 10;

/** The settings that a resumed run must share with the one that it carries on. */
export interface Recipe {
  readonly epochs: number;
  readonly batchSize: number;
  readonly seed: number;
}

function block(inputs: number, outputs: number): nn.UnaryModule[] {
  const conv = new nn.Conv2d(inputs, outputs, 3, { padding: 1 });
  return [conv, new nn.BatchNorm2d(outputs), new nn.ReLU(), new nn.MaxPool2d(2)];
}

/** A small convolutional network for 28 x 28 grey images. */
export class Classifier extends TrainingModule {
  readonly net = new nn.Sequential(
    ...block(1, 32),
    ...block(32, 64),
    new nn.Flatten(),
    new nn.Linear(64 * 7 * 7, 128),
    new nn.ReLU(),
    new nn.Linear(128, CLASSES),
  );
  readonly accuracy = new metrics.MulticlassAccuracy({ numClasses: CLASSES, average: "micro" });
  readonly confusion = new metrics.MulticlassConfusionMatrix({ numClasses: CLASSES });

  constructor(recipe: Recipe) {
    super();
    this.hparams = { ...recipe };
  }

  override trainingStep([images, labels]: [Tensor, Tensor]): Tensor {
    const loss = nn.crossEntropy(this.net.forward(images), labels);
    this.log("trainLoss", loss);
    return loss;
  }

  override testStep([images, labels]: [Tensor, Tensor]): void {
    const logits = this.net.forward(images);
    this.accuracy.update(logits, labels);
    this.confusion.update(logits, labels);
    this.log("accuracy", this.accuracy);
  }

  override configureOptimizers(): OptimizerConfig {
    const optimizer = new optim.AdamW(this.parameters(), { lr: 2e-3 });
    const scheduler = new optim.CosineAnnealingLR(optimizer, { tMax: this.trainer.estimatedSteppingBatches });
    return { optimizer, lrScheduler: { scheduler, interval: "step" } };
  }

  override onLoadCheckpoint({ hparams }: Checkpoint): void {
    const flagsOf = ({ epochs, batchSize, seed }: Checkpoint["hparams"]): string =>
      `--epochs ${epochs} --batch-size ${batchSize} --seed ${seed}`;
    if (flagsOf(hparams) !== flagsOf(this.hparams)) throw new Error(`resume it with its own ${flagsOf(hparams)}`);
  }
}
