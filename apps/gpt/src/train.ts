import { createHash } from "node:crypto";
import {
  type Checkpoint,
  data,
  ModelCheckpoint,
  nn,
  type OptimizerConfig,
  optim,
  type Tensor,
  Trainer,
  TrainingModule,
} from "kindling";
import type { Flags } from "./flags.ts";
import type { Gpt } from "./gpt.ts";

/** Windows are drawn at random, so an epoch is only the time between two validations and checkpoints. */
const STEPS_PER_EPOCH = 250;
const WARMUP_STEPS = 20;

class LanguageModel extends TrainingModule {
  readonly gpt: Gpt;

  constructor(gpt: Gpt, hparams: { readonly flags: string; readonly text: string }) {
    super();
    this.gpt = gpt;
    this.hparams = hparams;
  }

  override trainingStep(windows: Tensor): Tensor {
    return this.#loss("trainLoss", windows);
  }

  override validationStep(windows: Tensor): void {
    this.#loss("valLoss", windows);
  }

  override configureOptimizers(): OptimizerConfig {
    const steps = this.trainer.estimatedSteppingBatches;
    const optimizer = new optim.AdamW(this.parameters(), { lr: 4e-3, betas: [0.9, 0.99], weightDecay: 0.05 });
    const lrLambda = (step: number): number =>
      Math.min((step + 1) / WARMUP_STEPS, 0.55 + 0.45 * Math.cos((Math.PI * step) / steps));
    return { optimizer, lrScheduler: { scheduler: new optim.LambdaLR(optimizer, { lrLambda }), interval: "step" } };
  }

  override onLoadCheckpoint({ hparams }: Checkpoint): void {
    if (hparams.text !== this.hparams.text) throw new Error("it was trained on another text");
    if (hparams.flags !== this.hparams.flags) throw new Error(`resume it with its own ${hparams.flags}`);
  }

  #loss(name: string, windows: Tensor): Tensor {
    const logits = this.gpt.forward(windows.slice(1, 0, -1));
    const loss = nn.crossEntropy(logits.flatten(0, 1), windows.slice(1, 1).flatten());
    this.log(name, loss, { progBar: name === "valLoss" });
    return loss;
  }
}

/** Trains on the first nine tenths of the text, and returns the loss on the rest. */
export async function train(gpt: Gpt, text: string, ids: Int32Array, flags: Flags): Promise<number> {
  const { layers, width, context, batchSize, seed } = flags;
  const length = context + 1;
  const heldOut = Math.floor(ids.length / 10);
  if (heldOut < length) {
    throw new Error(`${flags.file} has ${ids.length} characters, but --context ${context} needs ${10 * length}`);
  }
  const split = ids.length - heldOut;
  const windowAt = (start: number): Int32Array => ids.subarray(start, start + length);
  const drawn = data.fromFunction(STEPS_PER_EPOCH * batchSize, (_, random) => windowAt(random.int(split - context)));
  const inOrder = data.fromFunction(Math.floor(heldOut / length), (i) => windowAt(split + i * length));
  const validation = new data.DataLoader(inOrder, { batchSize });

  const model = new LanguageModel(gpt, {
    flags: `--layers ${layers} --width ${width} --context ${context} --batch-size ${batchSize} --seed ${seed}`,
    text: createHash("sha256").update(text).digest("hex"),
  });
  const trainer = new Trainer({
    maxSteps: flags.steps,
    limitValBatches: 20,
    numSanityValSteps: 0,
    gradientClipVal: 1,
    defaultRootDir: flags.out,
    callbacks: [new ModelCheckpoint({ saveTopK: 0, saveLast: true })],
    enableModelSummary: false,
  });
  const ckptPath = flags.resume ? "last" : undefined;
  await trainer.fit(model, new data.DataLoader(drawn, { batchSize }), validation, { ckptPath });
  const [{ valLoss }] = await trainer.validate(model, validation);
  return valLoss;
}
