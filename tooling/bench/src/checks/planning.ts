import { startNode } from "../contestant.ts";
import { KINDLING } from "../entrants.ts";
import { median } from "../median.ts";
import type { Options } from "../options.ts";
import { ask } from "../race.ts";
import { MODEL_NAMES, type Workload } from "../workloads.ts";
import type { Check, Finding } from "./finding.ts";

/** The time of each of a fresh process's first steps. */
async function firstSteps(workload: Workload, count: number, options: Options): Promise<number[]> {
  const { device, threads, native, mixed, dawnToggles, browser } = options;
  if (browser) throw new Error("planning is measured in Node");
  const setup = { device, threads, native, mixed, dawnToggles };
  const contestant = startNode([]);
  try {
    const first = await ask(contestant, { type: "start", library: KINDLING.library, setup, workload });
    const others = await ask(contestant, { type: "sample", steps: 1, count: count - 1, ms: Infinity });
    return [...first.samples, ...others.samples];
  } finally {
    await contestant.stop();
  }
}

export const first: Check = {
  summary: "how much longer a process's first step takes than a warm one",
  workloads: MODEL_NAMES,
  async *run(options: Options): AsyncGenerator<Finding> {
    for (const [name, workload] of options.workloads) {
      const extras: number[] = [];
      while (extras.length < (options.smoke ? 1 : 3)) {
        const [cold, , ...warm] = await firstSteps(workload, 5, options);
        extras.push(cold - median(warm));
      }
      yield { subject: name, value: median(extras), unit: "ms longer", atMost: 500 };
    }
  },
};

export const lengths: Check = {
  summary: "an epoch over 100 sequence lengths, in a fresh process, against its second run",
  workloads: ["gpt-tiny", "minilm"],
  async *run(options: Options): AsyncGenerator<Finding> {
    const count = options.smoke ? 3 : 100;
    for (const [name, { kind, sizes }] of options.workloads) {
      if (kind !== "gpt" && kind !== "encoder") throw new Error(`${name} has no sequence length`);
      const context = options.smoke ? sizes.context : Math.max(sizes.context, 128);
      const times = await firstSteps({ kind, sizes: { ...sizes, context, lengths: count } }, 2 * count, options);
      const [once, again] = [times.slice(0, count), times.slice(count)].map((epoch) => epoch.reduce((a, b) => a + b));
      yield { subject: `${name}, first epoch`, value: once, unit: "ms" };
      yield { subject: `${name}, second epoch`, value: again, unit: "ms" };
      yield { subject: name, value: once / again, unit: "times as long", atMost: 1.15 };
    }
  },
};
