import type { CsvOptions } from "@kindling/data";
import type { DownloadProgress, HubOptions, WeightFormat } from "@kindling/models";
import { defaultDevice } from "@kindling/tensor";
import { is, isPlainObject } from "@kindling/tensor/internal";
import { init } from "../init.ts";

/** The options of every task. */
export interface TaskOptions {
  /** By default the device that is running, or else the one that `init()` chooses. */
  readonly device?: "auto" | "cpu" | "webgpu";
  /** Of a model on the hub. */
  readonly revision?: string;
  /**
   * How the model's large matrices are stored: by default float32, or to run an adapter, as it was trained. To
   * fine-tune, the others need `lora`.
   */
  readonly weights?: WeightFormat;
  /** With true, nothing is printed. Otherwise progress and notes go to standard error. */
  readonly quiet?: boolean;
  readonly signal?: AbortSignal;
}

/** How to find the texts in a file. */
export interface ReadOptions {
  /** The column with the texts. Several are joined by line breaks, except that to train embeddings they are a pair. */
  readonly text?: string | readonly string[];
  /** For a file that is ambiguous, as an error then says. Only `encoding` applies to all formats. */
  readonly csv?: CsvOptions;
}

/** What to fine-tune, on what, and how. */
export interface FinetuneOptions extends TaskOptions, ReadOptions {
  /** A name on the hub, or a folder. */
  readonly model: string;
  /** A CSV, JSON Lines, Parquet or text file, or a folder with a sub-folder of images for each class. */
  readonly data: string;
  /** A new or empty folder, or that of the same run when it was stopped. */
  readonly out: string;
  /** By default it follows from the data. */
  readonly task?: "classify" | "embed" | "generate";
  /** The column with the labels. */
  readonly label?: string;
  /** Trains and saves an adapter, and leaves the model frozen. */
  readonly lora?: boolean;
  readonly epochs?: number;
  /** The examples of one step. If they do not fit in memory together, their gradients are accumulated. */
  readonly batchSize?: number;
  /** The highest learning rate. */
  readonly lr?: number;
  /** The most tokens of one example. */
  readonly maxLength?: number;
  /** Chooses the validation set, the order, and all else that is random; 0 by default. */
  readonly seed?: number;
}

export const TASK_OPTIONS = {
  device: is.optional(is.oneOf("auto", "cpu", "webgpu")),
  revision: is.optional(is.text),
  weights: is.optional(is.oneOf("float32", "bfloat16", "float16", "int8", "int4")),
  quiet: is.boolean.default(false),
  signal: is.optional(is.having<AbortSignal>("an AbortSignal", "throwIfAborted")),
};

export const READ_OPTIONS = {
  text: is.optional(is.either(is.text, is.listOf(is.text))),
  csv: is.optional(is.that("an object", isPlainObject)),
};

export const FINETUNE_OPTIONS = {
  model: is.text,
  data: is.text,
  out: is.text,
  task: is.optional(is.oneOf("classify", "embed", "generate")),
  ...READ_OPTIONS,
  label: is.optional(is.text),
  lora: is.boolean.default(false),
  epochs: is.optional(is.whole(1)),
  batchSize: is.optional(is.whole(1)),
  lr: is.optional(is.positive),
  maxLength: is.optional(is.whole(8)),
  seed: is.integer.default(0),
  ...TASK_OPTIONS,
};

/** What a task has once it has started. */
export interface Context {
  readonly hub: HubOptions;
  say(line: string): void;
}

const REPORTED_FROM_BYTES = 2 ** 22;

/** Starts the device. */
export async function start({ device, revision, quiet, signal }: TaskOptions): Promise<Context> {
  if (device || !isRunning()) await init({ device });
  // Messages quote users' files, which must not steer the terminal.
  const say = (line: string): void => void (quiet || console.error(line.replace(/\p{Cc}/gu, " ")));
  let shown = "";
  const onProgress = ({ file, loaded, total }: DownloadProgress): void => {
    const line = `Downloading ${file}: ${10 * Math.floor((10 * loaded) / total)}% of ${formatBytes(total)}`;
    if (total >= REPORTED_FROM_BYTES && line !== shown) say(line);
    shown = line;
  };
  return { hub: { revision, signal, onProgress }, say };
}

export function formatBytes(bytes: number): string {
  return bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

function isRunning(): boolean {
  try {
    return Boolean(defaultDevice());
  } catch {
    return false;
  }
}
