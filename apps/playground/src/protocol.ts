/// <reference types="vite/client" />
// What the page and its worker share. Nothing here imports Kindling's code, so the page loads without it.

/** How many images of each MNIST split the page serves. */
export const IMAGES = { train: 12_000, t10k: 1000 } as const;
export const SIDE = 28;
export const CLASSES = 10;
export const BATCH_SIZE = 64;
export const EPOCHS = 8;
export const STEPS_PER_EPOCH = Math.floor(IMAGES.train / BATCH_SIZE);
export const STEPS = EPOCHS * STEPS_PER_EPOCH;

/** A value `y` after `x` steps. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface History {
  step: number;
  readonly trainLoss: Point[];
  readonly testLoss: Point[];
  readonly accuracy: Point[];
  /** Counts by true digit, then by predicted digit. */
  confusion: number[][] | null;
}

/** In "elsewhere", another tab owns the saved run. */
export type Phase = "elsewhere" | "ready" | "starting" | "training" | "pausing" | "paused" | "finished" | "failed";

export interface Progress {
  readonly phase: Phase;
  readonly history: History;
  readonly imagesPerSecond: number;
  /** The step of the checkpoint in the browser's storage. */
  readonly savedStep: number | null;
  readonly problem: string | null;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What is fine-tuned. The commit is fixed, so that the size is known before anything is asked of the hub. */
export const MINILM = {
  name: "sentence-transformers/all-MiniLM-L6-v2",
  revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
  bytes: 91_335_697,
} as const;
/** A build can name a mirror. */
export const HUB: string = import.meta.env?.VITE_HUB ?? "https://huggingface.co";

/** The columns of a CSV file to learn from. One that is not chosen yet is empty. */
export interface Choice {
  readonly text: string;
  readonly label: string;
}

/** What training would be given. */
export interface Examples {
  readonly first: readonly { text: string; label: string }[];
  /** The commonest first. */
  readonly labels: readonly (readonly [label: string, count: number])[];
  readonly train: number;
  readonly heldOut: number;
  /** What was left out or changed. */
  readonly notes: readonly string[];
}

/** The channel that tells every tab when the kept model has changed. */
export const KEPT_CHANNEL = "kept model";

/** The fine-tuned model in the browser's storage. */
export interface KeptModel {
  readonly savedAt: number;
  readonly fileName: string;
  readonly step: number;
  readonly steps: number;
  readonly accuracy: number;
  readonly heldOut: number;
  readonly bytes: number;
}

export interface TuningProgress {
  phase: "downloading" | "preparing" | "training" | "scoring";
  downloadedBytes: number;
  step: number;
  steps: number;
  secondsLeft: number | null;
  /** How many texts were cut, and to how many tokens. */
  cut: readonly [texts: number, tokens: number];
  readonly trainLoss: Point[];
  readonly heldOutLoss: Point[];
  accuracy: number | null;
}
