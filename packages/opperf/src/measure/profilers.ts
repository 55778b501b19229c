import { profile, synchronize } from "@kindling/tensor";
import type { Phase, ProfilerName } from "../report/report.ts";
import type { Invocation } from "./invocation.ts";

/** The milliseconds of one run. */
export type Sample = Partial<Record<Phase, number>>;

/** Each runs the op once, starting and ending with an idle device. */
export const TIME_ONCE: Readonly<Record<ProfilerName, (call: Invocation) => Promise<Sample>>> = {
  async native(call: Invocation): Promise<Sample> {
    const forward = (await profile(() => call.forward())).milliseconds;
    if (!call.hasBackward) return { forward };
    return { forward, backward: (await profile(() => call.backward())).milliseconds };
  },

  async wall(call: Invocation): Promise<Sample> {
    const start = performance.now();
    await call.forward();
    if (call.hasBackward) call.backward();
    await synchronize();
    return { total: performance.now() - start };
  },
};
