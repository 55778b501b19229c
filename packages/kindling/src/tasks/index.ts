// What the `kindling` command does, as functions. It joins models to the trainer, and works in Node only.
export { type ExportOptions, type ExportReport, exportOnnx, exportTransformersJs } from "./export/export.ts";
export { type FinetuneReport, finetune } from "./finetune.ts";
export { type GenerateTextOptions, generate } from "./generate.ts";
export type { FinetuneOptions, ReadOptions, TaskOptions } from "./options.ts";
export { embed, type Prediction, type PredictOptions, predict } from "./predict.ts";
