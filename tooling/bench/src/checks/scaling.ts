import { moduleUrl } from "../contestant.ts";
import { KINDLING } from "../entrants.ts";
import { median } from "../median.ts";
import type { Options } from "../options.ts";
import type { Lane } from "../race.ts";
import type { Workload } from "../workloads.ts";
import { type Check, type Finding, figuresOf } from "./finding.ts";

type Variant = Partial<Lane> & { peer: string };

/** A check on how long the second of two variants of each workload takes, against the first. */
export function ratioCheck(
  check: Omit<Check, "run">,
  target: Pick<Finding, "atMost" | "atLeast">,
  variantsOf: (workload: Workload, options: Options) => [Variant, Variant],
): Check {
  return {
    ...check,
    async *run(options: Options): AsyncGenerator<Finding> {
      for (const [name, workload] of options.workloads) {
        const lanes = variantsOf(workload, options).map((variant): Lane => ({ ...KINDLING, workload, ...variant }));
        const figures = await figuresOf(lanes, options);
        for (const [i, { peer }] of lanes.entries())
          yield { subject: `${name}, ${peer}`, value: figures[i].ms, unit: "ms" };
        // A machine's speed changes less between neighbouring turns than over a run.
        const [first, second] = figures.map(({ turns }) => turns);
        const ratios = first.slice(0, second.length).map((ms, turn) => second[turn] / ms);
        yield { subject: name, value: median(ratios), unit: "times as long", ...target };
      }
    },
  };
}

export const batch = ratioCheck(
  { summary: "a step on ten times the batch", workloads: ["mlp", "cnn", "gpt-tiny"] },
  { atMost: 11 },
  (workload: Workload): [Variant, Variant] => {
    if (!("batch" in workload.sizes)) throw new Error(`${workload.kind} has no batch`);
    const { batch } = workload.sizes;
    const larger = { ...workload, sizes: { ...workload.sizes, batch: 10 * batch } } as Workload;
    return [{ peer: `batch ${batch}` }, { peer: `batch ${10 * batch}`, workload: larger }];
  },
);

/** The margin is for noise. A lane's samples are of its steps 22 to 121, at most. */
export const drift = ratioCheck(
  { summary: "step 5,000 against step 50", workloads: ["mlp"] },
  { atMost: 1.1 },
  (_: Workload, { smoke }: Options): [Variant, Variant] => {
    const late = smoke ? 60 : 5000;
    return [{ peer: "around step 50" }, { peer: `around step ${late}`, headStart: late - 50 }];
  },
);

export const threads = ratioCheck(
  { summary: "one thread against two", workloads: ["gpt-tiny"] },
  { atLeast: 1.7 },
  (_: Workload, { device }: Options): [Variant, Variant] => {
    if (device !== "cpu") throw new Error("only the CPU has threads");
    return [
      { peer: "two threads", threads: 2 },
      { peer: "one thread", threads: 1 },
    ];
  },
);

export const fit = ratioCheck(
  { summary: "a step inside Trainer.fit against the bare step", workloads: ["cnn"] },
  { atMost: 1.05 },
  ({ kind }: Workload, { browser }: Options): [Variant, Variant] => {
    if (kind !== "cnn" || browser) throw new Error("fit is measured on cnn, in Node");
    return [{ peer: "bare" }, { peer: "inside fit", library: moduleUrl("./kindling/fit-library") }];
  },
);
