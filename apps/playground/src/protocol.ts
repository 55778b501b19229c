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
