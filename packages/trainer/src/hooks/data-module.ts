import type { Saved, Stage } from "./hooks.ts";

/** A `DataLoader`, any other iterable of batches, or a function that makes one for an epoch. */
export type Loader<Batch> = Batches<Batch> | ((epoch: number) => Batches<Batch>);
type Batches<Batch> = Iterable<Batch> | AsyncIterable<Batch>;

/** One loader, or a list of them. An array of batches counts as one; to list it among others, write `() => array`. */
export type Loaders<Batch> = Loader<Batch> | readonly (Loader<Batch> & { readonly [Symbol.unscopables]?: never })[];

export interface DataModule<Batch = unknown, EvalBatch = Batch> extends Saved {
  /** Runs first, and in one process only: the place to download data. */
  prepareData?(): unknown;
  setup?(stage: Stage): unknown;
  teardown?(stage: Stage): unknown;
  trainDataloader?(): Loader<Batch> | Promise<Loader<Batch>>;
  valDataloader?(): Loaders<EvalBatch> | Promise<Loaders<EvalBatch>>;
  testDataloader?(): Loaders<EvalBatch> | Promise<Loaders<EvalBatch>>;
  predictDataloader?(): Loaders<EvalBatch> | Promise<Loaders<EvalBatch>>;
}

/** Keeps the preparation of data and its loaders in one place. Pass it to the trainer in place of the loaders. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: every merged member is optional
// biome-ignore lint/correctness/noUnusedVariables: the merged interface uses them
export abstract class DataModule<Batch, EvalBatch> {
  /** Keeps loaders and options, which have none of the optional members, from passing as a data module. */
  declare protected readonly isDataModule: true;
}
