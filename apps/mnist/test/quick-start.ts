import { data, init, metrics, nn, optim, type Tensor, Trainer, TrainingModule } from "kindling";

await init(); // a hardware GPU if there is one, else the CPU with every core

class Classifier extends TrainingModule {
  net = new nn.Sequential(new nn.Flatten(), new nn.Linear(784, 128), new nn.ReLU(), new nn.Linear(128, 10));
  scores = { accuracy: new metrics.MulticlassAccuracy({ numClasses: 10, average: "micro" }) }; // a plain object is fine

  trainingStep([x, y]: [Tensor, Tensor]) {
    const loss = nn.crossEntropy(this.net.forward(x), y);
    this.log("trainLoss", loss);
    return loss;
  }

  validationStep([x, y]: [Tensor, Tensor]) {
    this.scores.accuracy.update(this.net.forward(x), y);
    this.log("valAccuracy", this.scores.accuracy);
  }

  configureOptimizers() {
    const optimizer = new optim.AdamW(this.parameters(), { lr: 1e-3 });
    return { optimizer, lrScheduler: new optim.CosineAnnealingLR(optimizer, { tMax: 3 }) };
  }
}

const { train, test } = await data.loadIdxFolder("./mnist");
const trainLoader = new data.DataLoader(train, { batchSize: 64, shuffle: true });
const valLoader = new data.DataLoader(test, { batchSize: 256 });
await new Trainer({ maxEpochs: 3 }).fit(new Classifier(), trainLoader, valLoader);
