import { once } from "node:events";
import { median } from "../median.ts";

/** What a process of any library is asked to do with a published model. It gets this as JSON in its first argument. */
export interface Job {
  readonly task: "classify" | "lora" | "generate";
  readonly model: string;
  readonly threads: number;
  readonly batch: number;
  /** Of a row, or of the prompt. */
  readonly length: number;
  /** How many steps, or new tokens, are timed. */
  readonly count: number;
  readonly weights?: "float32" | "bfloat16" | "int8" | "int4";
  readonly native?: boolean | "avx2" | "avx512";
  readonly device?: "cpu" | "webgpu";
}

/** What it prints, as its last line. */
export interface Result {
  readonly tokensPerSecond: number;
  /** Of the whole process. */
  readonly peakBytes: number;
}

/** The same ordinary tokens for every library. */
export function tokensOf({ batch, length }: Job): number[][] {
  return Array.from({ length: batch }, (_, row) =>
    Array.from({ length }, (_, i) => 1000 + (((row * length + i) * 7919) % 20_000)),
  );
}

/** Prints the rate of the median round of `tokens`, after one that is not timed. */
export async function report(tokens: number, rounds: number, round: () => Promise<unknown>): Promise<void> {
  const seconds: number[] = [];
  for (let i = 0; i <= rounds; i++) {
    const start = performance.now();
    await round();
    if (i > 0) seconds.push((performance.now() - start) / 1000);
  }
  console.log(JSON.stringify(resultOf(tokens, median(seconds))));
}

/** Sends the parent each round's result, and starts the next when it answers, so that libraries can take turns. */
export async function takeTurns(tokens: number, round: () => Promise<unknown>): Promise<void> {
  for (;;) {
    const start = performance.now();
    await round();
    process.send?.(resultOf(tokens, (performance.now() - start) / 1000));
    await once(process, "message");
  }
}

function resultOf(tokens: number, seconds: number): Result {
  return { tokensPerSecond: tokens / seconds, peakBytes: process.resourceUsage().maxRSS * 1024 };
}
