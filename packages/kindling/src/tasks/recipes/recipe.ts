import type { HubOptions, PreTrainedModel } from "@kindling/models";
import type { Tensor } from "@kindling/tensor";
import type { Keyed, Split } from "../data/hold-out.ts";
import type { FinetuneOptions } from "../options.ts";

/** What a recipe is made for. */
export interface Job extends FinetuneOptions {
  readonly seed: number;
  readonly hub: HubOptions;
  /** The model's `config.json`. */
  readonly config: Readonly<Record<string, unknown>>;
  /** Tells the user something about the data. */
  note(text: string): void;
}

export interface Example extends Keyed {
  /** Its tokens, or 1 for an image. */
  readonly size: number;
  /** How many terms it adds to the loss: its target tokens, or 1. */
  readonly weight: number;
  /** Its fields, for the loader to collate. */
  sample(): object | Promise<object>;
}

/** Means over a batch's terms. */
export interface Outcome {
  readonly loss: Tensor;
  readonly accuracy?: Tensor;
}

/** All that differs from one task to another: the model, the examples, and what a batch of them costs. */
export interface Recipe extends Split<Example> {
  readonly task: "classify" | "embed" | "generate";
  readonly model: PreTrainedModel;
  /** The tokenizer or the image processor. */
  readonly preprocessor: { savePretrained(folder: string): Promise<void> };
  readonly batchSize: number;
  /** The usual learning rate, for a model 768 wide. */
  readonly lr: number;
  /** How many texts were cut. */
  readonly cut: number;
  /** What `predict` must do alike, and the report shows. */
  readonly reading: Reading;
  run(batch: object): Outcome;
}

/** In a model's folder. It holds the `Reading`, among much else. */
export const REPORT_FILE = "finetune.json";

/** How examples were read. */
export interface Reading {
  readonly text?: readonly string[];
  readonly maxLength?: number;
  readonly labels?: readonly string[];
}

export function isForImages({ num_channels, vocab_size, model_type }: Job["config"]): boolean {
  return model_type === "vit" || model_type === "resnet" || (num_channels !== undefined && vocab_size === undefined);
}

export function hasEncoderAndDecoder({ is_encoder_decoder, model_type }: Job["config"]): boolean {
  return is_encoder_decoder === true || model_type === "t5";
}
