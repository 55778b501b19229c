import { data, metrics, nn, optim, type Tensor, Trainer, type TrainerOptions, TrainingModule } from "kindling";

/** Points on a ring, labelled by their quadrant's parity, with some labels wrong so that no metric is perfect. */
export function points(length: number, offset = 0) {
  return data.fromFunction(length, (i): [Float32Array, number] => {
    const [x, y] = [Math.sin(1.7 * (i + offset)), Math.cos(2.3 * (i + offset))];
    return [Float32Array.of(x, y, x * y), Number(x * y > 0 !== (i % 7 === 0))];
  });
}

export class Classifier extends TrainingModule {
  net: nn.Sequential;
  scores = { accuracy: new metrics.BinaryAccuracy(), auroc: new metrics.BinaryAUROC() };

  /** A noisy one has BatchNorm and dropout. */
  constructor(noisy: boolean) {
    super();
    const noise = noisy ? [new nn.BatchNorm1d(8), new nn.Dropout({ p: 0.25 })] : [];
    this.net = new nn.Sequential(new nn.Linear(3, 8), ...noise, new nn.Tanh(), new nn.Linear(8, 1));
  }

  trainingStep([x, y]: [Tensor, Tensor]) {
    const loss = nn.binaryCrossEntropyWithLogits(this.net.forward(x).squeeze(1), y.to("float32"));
    this.log("loss", loss, { onEpoch: true });
    return loss;
  }

  validationStep([x, y]: [Tensor, Tensor]) {
    const probabilities = this.net.forward(x).squeeze(1).sigmoid();
    for (const [name, metric] of Object.entries(this.scores)) {
      metric.update(probabilities, y.to("int32"));
      this.log(name, metric);
    }
  }

  /** Unlike Adam, it would show a sum taken for a mean. */
  configureOptimizers() {
    return new optim.SGD(this.parameters(), { lr: 0.5, momentum: 0.9 });
  }

  async weights() {
    const arrays = await Promise.all(Object.values(this.stateDict()).map((each) => each.data()));
    return arrays.flatMap((array) => [...array]);
  }
}

export function quiet(options: TrainerOptions) {
  const silent = { enableProgressBar: false, enableModelSummary: false, logger: false };
  return new Trainer({ ...silent, enableCheckpointing: options.defaultRootDir !== undefined, ...options });
}
