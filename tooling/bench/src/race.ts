import { setTimeout as sleep } from "node:timers/promises";
import { type Contestant, startBrowser, startNode } from "./contestant.ts";
import type { Entrant } from "./entrants.ts";
import type { Setup, StepCost } from "./library.ts";
import { median } from "./median.ts";
import type { Request, Timing } from "./protocol.ts";
import { isTraining, type Workload } from "./workloads.ts";

/** One of the things that are timed side by side. */
export interface Lane extends Entrant {
  workload: Workload;
  threads?: number;
  /** Steps to take before the warm-up. */
  headStart?: number;
}

export interface RaceOptions extends Setup {
  /** The time that each lane may spend on samples. */
  seconds: number;
  browser?: boolean;
  /** Flags for the lanes' Node processes. */
  execArgv?: string[];
}

export interface Figures {
  ms: number;
  /** The median of each of its turns. */
  turns: number[];
  firstMs: number;
  description?: string;
  cost?: StepCost;
}

export type Result = { peer: string } & (Figures | { error: string });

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

/** One lane's measurement. It yields whenever it is another's turn. */
async function* measure(
  { peer, library, startProcess, workload, threads, headStart }: Lane,
  {
    device,
    threads: everyLanesThreads,
    native,
    mixed,
    replay,
    dawnToggles,
    seconds,
    browser,
    execArgv = [],
  }: RaceOptions,
): AsyncGenerator<void, Result> {
  const setup = { device, threads: threads ?? everyLanesThreads, native, mixed, replay, dawnToggles };
  const contestant = browser ? await startBrowser() : (startProcess?.(setup) ?? startNode(execArgv));
  const budget = seconds * 1000;
  try {
    const first = await ask(contestant, { type: "start", library, setup, workload });
    for (let left = headStart ?? 0; left > 0; ) {
      left -= (await ask(contestant, { type: "sample", steps: 1, count: left, ms: 60_000 })).samples.length;
    }
    const warm = await ask(contestant, { type: "sample", steps: 1, ...WARM_UP, ms: Math.min(WARM_UP.ms, budget) });
    const longestRun = device === "webgpu" && workload.kind !== "tinyop" ? GPU_RUN : 1;
    const steps = Math.max(1, Math.min(longestRun, Math.floor(budget / ROUNDS / median(warm.samples))));

    const samples: number[][] = [];
    let loss = warm.loss;
    for (let round = 0, spent = 0; round < ROUNDS && (round < MIN_ROUNDS || spent < budget); round++) {
      yield;
      const start = performance.now();
      const timing = await ask(contestant, { type: "sample", steps, count: SAMPLES_PER_ROUND, ms: budget / ROUNDS });
      spent += performance.now() - start;
      samples.push(timing.samples);
      loss = timing.loss;
    }

    if (isTraining(workload) && !(Number(loss) < Number(first.loss))) {
      throw new Error(`the loss did not fall: ${first.loss} to ${loss}`);
    }
    const cost = isTraining(workload) ? (await ask(contestant, { type: "cost" })).cost : undefined;
    const [ms, turns] = [median(samples.flat()), samples.map(median)];
    return { peer, ms, turns, firstMs: first.samples[0], description: first.description, cost };
  } catch (error) {
    return { peer, error: (error as Error).message };
  } finally {
    await contestant.stop();
  }
}

export async function ask(contestant: Contestant, request: Request): Promise<Timing> {
  const reply = await contestant.ask(request);
  if ("error" in reply) throw new Error(reply.error);
  return reply;
}

/** Times every lane. They take turns, so that a machine's drift hits all alike. */
export async function race(lanes: Lane[], options: RaceOptions): Promise<Result[]> {
  const results: Result[] = [];
  const running = new Map<number, AsyncGenerator<void, Result>>();
  for (const [i, lane] of lanes.entries()) running.set(i, measure(lane, options));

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
