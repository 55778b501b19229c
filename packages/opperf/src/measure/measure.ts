import { memoryUsage, resetPeakMemory, synchronize } from "@kindling/tensor";
import { nextMacrotask } from "@kindling/tensor/internal";
import type { InputSet } from "../inputs/input-set.ts";
import type { OpEntry } from "../inputs/ops.ts";
import { type CaseResult, type Method, PHASES } from "../report/report.ts";
import { summarize } from "../report/statistics.ts";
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
    const timings = PHASES.filter((phase) => phase in samples[0]).map((phase) => [
      phase,
      summarize(samples.map((each) => each[phase] as number)),
    ]);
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

async function sample(call: Invocation, { profiler, warmup, runs }: Method, signal?: AbortSignal): Promise<Sample[]> {
  let lastYield = performance.now();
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
  const samples: Sample[] = [];
  while (samples.length < runs) samples.push(await runOnce());
  return samples;
}

async function usedBytes(): Promise<number> {
  await synchronize();
  return memoryUsage().usedBytes;
}
