import { profile, synchronize } from "@kindling/tensor";
import type { Phase, ProfilerName } from "../report/report.ts";
import type { Invocation } from "./invocation.ts";

/** One run's time for each pass, and how many kernels that was if the profiler can tell. */
export type Sample = Partial<Record<Phase, { readonly milliseconds: number; readonly kernels?: number }>>;

/** Each runs the op once, starting and ending with an idle device. */
export const TIME_ONCE: Readonly<Record<ProfilerName, (call: Invocation) => Promise<Sample>>> = {
  async native(call: Invocation): Promise<Sample> {
    const forward = await kernelTime(() => call.forward());
    return call.hasBackward ? { forward, backward: await kernelTime(() => call.backward()) } : { forward };
  },

  async wall(call: Invocation): Promise<Sample> {
    const start = performance.now();
    await call.forward();
    if (call.hasBackward) call.backward();
    await synchronize();
    return { total: { milliseconds: performance.now() - start } };
  },
};

async function kernelTime(pass: () => unknown): Promise<Sample[Phase]> {
  const { milliseconds, timings } = await profile(pass);
  return { milliseconds, kernels: timings.length };
}
