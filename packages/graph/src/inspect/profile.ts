import type { Run } from "../run/run.ts";
import { describeKernel, type KernelDescription, labelOf } from "./describe-kernel.ts";
import { formatTable } from "./text.ts";

/** One run of one kernel. */
export interface KernelTiming extends KernelDescription {
  /** Device time. */
  readonly milliseconds: number;
}

/** All runs of the kernels that share a description. */
export interface KernelTotal extends KernelTiming {
  readonly calls: number;
}

/** Where the device's time went. */
export class Profile {
  /** In the order in which they ran. */
  readonly timings: readonly KernelTiming[];
  /** Slowest first. */
  readonly kernels: readonly KernelTotal[];
  /** The time of all kernels. It leaves out JavaScript, compilation and transfers. */
  readonly milliseconds: number;

  /** @internal */
  constructor(timings: readonly KernelTiming[]) {
    const totals = new Map<string, KernelTotal>();
    for (const timing of timings) {
      const key = `${timing.kind} ${timing.size} ${labelOf(timing.sources)}`;
      const { calls = 0, milliseconds = 0 } = totals.get(key) ?? {};
      totals.set(key, { ...timing, calls: calls + 1, milliseconds: milliseconds + timing.milliseconds });
    }
    this.timings = timings;
    this.kernels = [...totals.values()].sort((a, b) => b.milliseconds - a.milliseconds);
    this.milliseconds = timings.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
  }

  toString(): string {
    const rows = this.kernels.map(({ milliseconds, calls, kind, size, sources }) => [
      milliseconds.toFixed(3),
      `${((100 * milliseconds) / (this.milliseconds || 1)).toFixed(1)}%`,
      `${calls}`,
      kind,
      size,
      labelOf(sources),
    ]);
    const total = [this.milliseconds.toFixed(3), "", `${this.timings.length}`, "", "", "total"];
    return formatTable([["ms", "share", "calls", "kind", "size", "ops"], ...rows, total], [0, 1, 2]);
  }

  /** JSON for Perfetto or `chrome://tracing`, with the kernels end to end. */
  toChromeTrace(): string {
    let ts = 0;
    const traceEvents = this.timings.map(({ kind, size, sources, milliseconds }) => {
      const event = {
        name: labelOf(sources),
        cat: kind,
        ph: "X",
        ts,
        dur: 1000 * milliseconds,
        pid: 1,
        tid: 1,
        args: { size },
      };
      ts += event.dur;
      return event;
    });
    return JSON.stringify({ traceEvents, displayTimeUnit: "ms" });
  }
}

/** Asks runs for their kernels' times. */
export class Profiler {
  readonly #timings: KernelTiming[] = [];
  #expected = 0;

  observe(run: Run): void {
    // Another profiler may be listening to the same run.
    const { time } = run;
    this.#expected += run.plan.plan.calls.length;
    run.time = (kernel: number, milliseconds: number): void => {
      time?.(kernel, milliseconds);
      this.#timings.push({ ...describeKernel(run, kernel), milliseconds });
    };
  }

  /** Call it once the devices have finished. */
  finish(): Profile {
    if (this.#timings.length < this.#expected) {
      throw new Error("profile: this device cannot time its kernels. A GPU needs the timestamp-query feature.");
    }
    return new Profile(this.#timings);
  }
}
