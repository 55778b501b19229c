import { nn, type OptimizerConfig, onesLike, optim, randn, type Tensor, TrainingModule, zerosLike } from "kindling";

export const LATENT = 64;
export const SIDE = 28;
const GENERATOR = 0;

function widen(inputs: number, outputs: number): nn.UnaryModule[] {
  return [new nn.Linear(inputs, outputs), new nn.BatchNorm1d(outputs), new nn.ReLU()];
}

function narrow(inputs: number, outputs: number): nn.UnaryModule[] {
  return [new nn.Linear(inputs, outputs), new nn.LeakyReLU({ negativeSlope: 0.2 }), new nn.Dropout({ p: 0.3 })];
}

/** A generator of images in [-1, 1], and the discriminator that it learns to fool. */
export class Gan extends TrainingModule {
  readonly generator = new nn.Sequential(
    ...widen(LATENT, 256),
    ...widen(256, 256),
    new nn.Linear(256, SIDE * SIDE),
    new nn.Tanh(),
  );
  readonly discriminator = new nn.Sequential(...narrow(SIDE * SIDE, 256), ...narrow(256, 128), new nn.Linear(128, 1));

  /** The trainer calls it once for each optimizer, with the other's parameters frozen. */
  override trainingStep([images]: [Tensor, Tensor], _batchIdx: number, optimizerIdx: number): Tensor {
    const fakes = this.generator.forward(randn([images.size(0), LATENT]));
    const loss =
      optimizerIdx === GENERATOR
        ? this.#judge(fakes, onesLike)
        : this.#judge(images.flatten(1).mul(2).sub(1), onesLike).add(this.#judge(fakes, zerosLike));
    this.log(optimizerIdx === GENERATOR ? "generatorLoss" : "discriminatorLoss", loss, { progBar: true });
    return loss;
  }

  override configureOptimizers(): OptimizerConfig[] {
    const [forger, judge] = [this.generator, this.discriminator].map(
      (net) => new optim.Adam(net.parameters(), { lr: 1e-3, betas: [0.5, 0.999] }),
    );
    const cosine = new optim.CosineAnnealingLR(forger, { tMax: this.trainer.estimatedSteppingBatches, etaMin: 1e-4 });
    return [
      { optimizer: forger, lrScheduler: { scheduler: cosine, interval: "step", name: "generatorLr" } },
      {
        optimizer: judge,
        lrScheduler: { scheduler: new optim.ExponentialLR(judge, { gamma: 0.8 }), name: "discriminatorLr" },
      },
    ];
  }

  #judge(images: Tensor, verdict: (logits: Tensor) => Tensor): Tensor {
    const logits = this.discriminator.forward(images);
    return nn.binaryCrossEntropyWithLogits(logits, verdict(logits));
  }
}
