import { metrics, nn, type OptimizerConfig, optim, type Tensor, TrainingModule } from "kindling";
import { CLASSES, STEPS } from "../protocol.ts";

/** Two convolutions: enough for 98%, and small enough for a phone. */
export class Network extends nn.Module {
  readonly conv1 = new nn.Conv2d(1, 8, 5);
  readonly conv2 = new nn.Conv2d(8, 24, 5);
  readonly pool = new nn.MaxPool2d(2);
  readonly head = new nn.Linear(24 * 4 * 4, CLASSES);

  forward(images: Tensor): Tensor {
    const edges = this.pool.forward(this.conv1.forward(images).relu());
    const shapes = this.pool.forward(this.conv2.forward(edges).relu());
    return this.head.forward(shapes.flatten(1));
  }
}

export class Classifier extends TrainingModule {
  readonly net = new Network();
  readonly accuracy = new metrics.MulticlassAccuracy({ numClasses: CLASSES, average: "micro" });
  readonly confusion = new metrics.MulticlassConfusionMatrix({ numClasses: CLASSES });

  override trainingStep([images, labels]: [Tensor, Tensor]): Tensor {
    const loss = nn.crossEntropy(this.net.forward(images), labels);
    this.log("trainLoss", loss);
    return loss;
  }

  override validationStep([images, labels]: [Tensor, Tensor]): void {
    const logits = this.net.forward(images);
    this.accuracy.update(logits, labels);
    this.confusion.update(logits, labels);
    this.logDict({ testLoss: nn.crossEntropy(logits, labels), accuracy: this.accuracy });
  }

  override configureOptimizers(): OptimizerConfig {
    const optimizer = new optim.AdamW(this.parameters(), { lr: 5e-3 });
    const scheduler = new optim.CosineAnnealingLR(optimizer, { tMax: STEPS });
    return { optimizer, lrScheduler: { scheduler, interval: "step" } };
  }
}
