import { type Entrant, KINDLING, PYTORCH } from "../entrants.ts";
import type { Options } from "../options.ts";
import { whyNoPyTorch } from "../peers/pytorch.ts";
import type { Lane } from "../race.ts";
import { shrink, type Workload } from "../workloads.ts";
import { type Check, type Finding, timesOf } from "./finding.ts";

const MOST_TIMES = 3;
/** A call takes a millisecond or so, and V8 optimises its JavaScript only after hundreds. */
const HEAD_START = 500;

function entrantsFor(options: Options): Entrant[] {
  const absence = options.smoke ? "this is a smoke test" : whyNoPyTorch(options);
  if (absence) console.error(`Leaving out pytorch: ${absence}.`);
  return absence ? [KINDLING] : [KINDLING, PYTORCH];
}

function laneOf(entrant: Entrant, workload: Workload, { smoke }: Options): Lane {
  return smoke ? { ...entrant, workload: shrink(workload) } : { ...entrant, workload, headStart: HEAD_START };
}

function besidePyTorch(summary: string, cases: [subject: string, workload: Workload, atMost?: number][]): Check {
  return {
    summary,
    async *run(options: Options): AsyncGenerator<Finding> {
      const entrants = entrantsFor(options);
      for (const [subject, workload, atMost] of cases) {
        const times = await timesOf(
          entrants.map((entrant) => laneOf(entrant, workload, options)),
          options,
        );
        yield* entrants.map(
          ({ peer }, i): Finding => ({ subject: `${subject}, ${peer}`, value: times[i], unit: "ms" }),
        );
        if (times.length > 1) yield { subject, value: times[0] / times[1], unit: "times PyTorch's time", atMost };
      }
    },
  };
}

export const fft: Check = besidePyTorch("batches of Fourier transforms, beside PyTorch if it is there", [
  ["fft of 64 by 4,096", { kind: "fft", sizes: { rows: 64, n: 4096 } }, MOST_TIMES],
  ["fft of 256 by 4,096", { kind: "fft", sizes: { rows: 256, n: 4096 } }, MOST_TIMES],
  ["rfft of 256 by 4,096", { kind: "fft", sizes: { rows: 256, n: 4096, real: true } }],
]);

export const solve: Check = besidePyTorch("linear systems, beside PyTorch if it is there", [
  ["solve at 256, one side", { kind: "solve", sizes: { n: 256, cols: 1 } }, MOST_TIMES],
  ["solve at 256, 256 sides", { kind: "solve", sizes: { n: 256, cols: 256 } }, MOST_TIMES],
]);

export const vmap: Check = {
  summary: "the gradients of each of 64 samples against those of their batch",
  async *run(options: Options): AsyncGenerator<Finding> {
    for (const entrant of entrantsFor(options)) {
      const lanes = [false, true].map((each) =>
        laneOf(entrant, { kind: "gradients", sizes: { rows: 64, each } }, options),
      );
      const [ofBatch, ofEach] = await timesOf(lanes, options);
      const [subject, atMost] = [`each sample, ${entrant.peer}`, entrant === KINDLING ? MOST_TIMES : undefined];
      yield { subject, value: ofEach, unit: "ms" };
      yield { subject, value: ofEach / ofBatch, unit: "times the batch's time", atMost };
    }
  },
};
