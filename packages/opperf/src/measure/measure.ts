import { memoryUsage, resetPeakMemory, synchronize } from "@kindling/tensor";
import { nextMacrotask } from "@kindling/tensor/internal";
import type { InputSet } from "../inputs/input-set.ts";
import type { OpEntry } from "../inputs/ops.ts";
import { type CaseResult, type Method, PHASES } from "../report/report.ts";
import { mean, summarize } from "../report/statistics.ts";
import { leastSampleMs } from "./clock.ts";
import { Invocation } from "./invocation.ts";
import { type Sample, TIME_ONCE } from "./profilers.ts";
import { type Work, workOf } from "./work.ts";

export interface Measurement extends Pick<CaseResult, "forward" | "backward" | "total" | "peakBytes" | "hasBackward"> {
  /** Absent for an op that only makes a view. */
  readonly work?: Work;
}

/** A few runs of a small case end before the engine has optimized its JavaScript and WebAssembly. */
const LEAST_WARMUP_MS = 20;
/** How long a page may go without drawing or hearing a click, if single runs are shorter. */
const YIELD_EVERY_MS = 50;

/** Measures one case on the default device. */
export async function measure(
  op: OpEntry,
  inputs: InputSet,
  method: Method,
  signal?: AbortSignal,
): Promise<Measurement> {
  const call = new Invocation(op);
  try {
    const idleBytes = await usedBytes();
    await call.prepare(inputs, method.dtype, method.runBackward);
    const work = workOf(call);
    const bytesWithOutputs = await usedBytes();
    call.releaseOutputs();
    const isView = (await usedBytes()) === bytesWithOutputs;

    const samples = await sample(call, method, signal);
    const timings = PHASES.flatMap((phase) => {
      const { milliseconds, ...kernels } = samples[0][0][phase] ?? {};
      const meanOf = (runs: Sample[]): number => mean(runs.map((run) => Number(run[phase]?.milliseconds)));
      return milliseconds === undefined ? [] : [[phase, { ...summarize(samples.map(meanOf)), ...kernels }]];
    });
    return {
      hasBackward: call.hasBackward,
      ...Object.fromEntries(timings),
      ...(method.profiler === "native" && { peakBytes: Math.max(0, memoryUsage().peakBytes - idleBytes) }),
      ...(!isView && { work }),
    };
  } finally {
    call.dispose();
    // A failed case may leave a second error queued on a GPU, which the next case must not be blamed for.
    await synchronize().catch(() => undefined);
  }
}

/** For each measured run, its repeats: one, unless the clock is too coarse for that. */
async function sample(call: Invocation, { profiler, warmup, runs }: Method, signal?: AbortSignal): Promise<Sample[][]> {
  // Compiling may have taken long, so an abort is listened for before the first run too.
  let lastYield = -Infinity;
  const runOnce = async (): Promise<Sample> => {
    if (performance.now() - lastYield > YIELD_EVERY_MS) {
      await nextMacrotask();
      lastYield = performance.now();
    }
    signal?.throwIfAborted();
    const times = await TIME_ONCE[profiler](call);
    call.releaseOutputs();
    return times;
  };

  const warmAt = performance.now() + (warmup > 0 ? LEAST_WARMUP_MS : 0);
  for (let run = 0; run < warmup || performance.now() < warmAt; run++) await runOnce();
  await synchronize();
  resetPeakMemory();
  const samples: Sample[][] = [];
  while (samples.length < runs) {
    const end = leastSampleMs() + performance.now();
    const repeats = [await runOnce()];
    while (performance.now() < end) repeats.push(await runOnce());
    samples.push(repeats);
  }
  return samples;
}

async function usedBytes(): Promise<number> {
  await synchronize();
  return memoryUsage().usedBytes;
}
