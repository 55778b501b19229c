import { setTimeout as sleep } from "node:timers/promises";
import { Contestant, type Entrant } from "./contestant.ts";
import type { Device } from "./library.ts";
import type { Workload } from "./workloads.ts";

export interface RaceOptions {
  device: Device;
  /** The time that each library may spend on samples. */
  seconds: number;
  /** Flags for the libraries' Node processes. */
  execArgv?: string[];
}

export type Result = { peer: string } & ({ ms: number; firstMs: number } | { error: string });

const ROUNDS = 10;
/** Few enough that the fixed batch is not overfitted until Adam's moments become denormal. */
const SAMPLES_PER_ROUND = 10;
/** A slow library overruns its time rather than report a median of fewer rounds. */
const MIN_ROUNDS = 3;
const WARM_UP = { count: 20, ms: 500 };
/** A GPU is timed on runs of steps, so that the wait for it is shared among them. */
const GPU_RUN = 10;
/** Lets the last library's threads stop spinning before the next one starts. */
const SETTLE_MS = 30;

export function median(values: number[]): number {
  const sorted = values.toSorted((a: number, b: number): number => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** One library's measurement. It yields whenever it is another's turn. */
async function* measure(
  { peer, library }: Entrant,
  workload: Workload,
  { device, seconds, execArgv = [] }: RaceOptions,
): AsyncGenerator<void, Result> {
  const contestant = new Contestant(execArgv);
  const budget = seconds * 1000;
  try {
    const first = await contestant.ask({ type: "start", library, device, workload });
    const warm = await contestant.ask({ type: "sample", steps: 1, ...WARM_UP, ms: Math.min(WARM_UP.ms, budget) });
    const longestRun = device === "webgpu" && workload.kind !== "tinyop" ? GPU_RUN : 1;
    const steps = Math.max(1, Math.min(longestRun, Math.floor(budget / ROUNDS / median(warm.samples))));

    const samples: number[] = [];
    let loss = warm.loss;
    for (let round = 0, spent = 0; round < ROUNDS && (round < MIN_ROUNDS || spent < budget); round++) {
      yield;
      const start = performance.now();
      const timing = await contestant.ask({ type: "sample", steps, count: SAMPLES_PER_ROUND, ms: budget / ROUNDS });
      spent += performance.now() - start;
      samples.push(...timing.samples);
      loss = timing.loss;
    }

    if ("batch" in workload.sizes && !(Number(loss) < Number(first.loss))) {
      throw new Error(`the loss did not fall: ${first.loss} to ${loss}`);
    }
    return { peer, ms: median(samples), firstMs: first.samples[0] };
  } catch (error) {
    return { peer, error: (error as Error).message };
  } finally {
    await contestant.stop();
  }
}

/** Times one workload in every library. They take turns, so that a machine's drift hits all alike. */
export async function race(entrants: Entrant[], workload: Workload, options: RaceOptions): Promise<Result[]> {
  const results: Result[] = [];
  const running = new Map<number, AsyncGenerator<void, Result>>();
  for (const [lane, entrant] of entrants.entries()) running.set(lane, measure(entrant, workload, options));

  while (running.size > 0) {
    for (const [lane, measurement] of running) {
      const turn = await measurement.next();
      if (turn.done) {
        results[lane] = turn.value;
        running.delete(lane);
      }
      await sleep(SETTLE_MS);
    }
  }
  return results;
}
