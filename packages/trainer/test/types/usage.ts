// Only compiled, never run.
import { DataLoader, type IdxDataset } from "@kindling/data";
import { Adam, SGD, StepLR } from "@kindling/optim";
import type { Tensor } from "@kindling/tensor";
import { Callback, DataModule, Trainer, TrainingModule } from "../../src/index.ts";

declare const idx: IdxDataset;
declare const pairs: [Tensor, Tensor][];
declare const records: { image: Tensor }[];
const trainer = new Trainer();
const loader = new DataLoader(idx, { batchSize: 2 });
const ofNumbers = new DataLoader([1, 2, 3]);

class Pairs extends TrainingModule {
  trainingStep([x]: [Tensor, Tensor]) {
    return x;
  }
  validationStep(_batch: [Tensor, Tensor], _batchIdx: number, _dataloaderIdx: number) {}
  testStep(_batch: { image: Tensor }) {}
  forward(x: Tensor) {
    return { logits: x };
  }
}
const model = new Pairs();

await trainer.fit(model, loader);
await trainer.fit(model, loader, loader, { ckptPath: "last" });
await trainer.fit(model, new DataLoader(idx), [new DataLoader(idx), () => pairs]);
await trainer.fit(model, pairs, { signal: AbortSignal.timeout(1) });
await trainer.test(model, records);
(await trainer.predict(model, ofNumbers))[0].logits satisfies Tensor;
// @ts-expect-error a batch is one tensor, not a pair
await trainer.fit(model, ofNumbers);
// @ts-expect-error the same, for a loader made in place
await trainer.fit(model, new DataLoader([1, 2, 3]));
// @ts-expect-error the validation batches do not fit
await trainer.fit(model, loader, records);
// @ts-expect-error one of several loaders does not fit
await trainer.fit(model, loader, [loader, ofNumbers]);
// @ts-expect-error two arrays of batches would be taken for one loader
await trainer.fit(model, loader, [pairs, pairs]);
// @ts-expect-error testStep takes records
await trainer.test(model, loader);
// @ts-expect-error an unknown option
await trainer.fit(model, loader, loader, { ckpt: "last" });

class GoodData extends DataModule {
  trainDataloader() {
    return loader;
  }
  async valDataloader() {
    return [loader, loader];
  }
}
class BadData extends DataModule {
  trainDataloader() {
    return ofNumbers;
  }
}
await trainer.fit(model, new GoodData());
await trainer.validate(model, new GoodData());
// @ts-expect-error its batches do not fit
await trainer.fit(model, new BadData());

const [sgd, adam] = [new SGD([], { lr: 1 }), new Adam([])];
const scheduler = new StepLR(sgd, { stepSize: 1 });
export class One extends TrainingModule {
  configureOptimizers() {
    return adam;
  }
}
export class List extends TrainingModule {
  configureOptimizers() {
    return [sgd, adam];
  }
}
export class Pair extends TrainingModule {
  configureOptimizers() {
    return [
      [sgd, adam],
      [scheduler, { scheduler, interval: "step" }],
    ];
  }
}
export class Configs extends TrainingModule {
  configureOptimizers() {
    return [
      { optimizer: sgd, lrScheduler: { scheduler, interval: "step" }, frequency: 2 },
      { optimizer: adam, frequency: 1 },
    ];
  }
}
export class Nothing extends TrainingModule {
  configureOptimizers() {}
}
export class OnlyScheduler extends TrainingModule {
  // @ts-expect-error there is no optimizer
  configureOptimizers() {
    return { lrScheduler: scheduler };
  }
}
export class AsyncStep extends TrainingModule {
  // @ts-expect-error a step is synchronous
  async trainingStep(x: Tensor) {
    return x;
  }
}
export class Narrowing extends Callback {
  onTrainBatchEnd(_trainer: Trainer, _module: Pairs, _loss: Tensor, _batch: [Tensor, Tensor]) {}
  loadStateDict(_state: { count: number }) {}
}
