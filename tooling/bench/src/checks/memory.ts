import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { memoryUsage, resetPeakMemory } from "kindling";
import { start } from "../kindling/library.ts";
import { buildJob } from "../library.ts";
import type { Options } from "../options.ts";
import { python, whyNoPyTorch } from "../peers/pytorch.ts";
import { shrink, WORKLOADS, type Workload } from "../workloads.ts";
import type { Check, Finding } from "./finding.ts";

/** What one step adds to the peak of a fresh process. Linux counts it in kilobytes, and macOS in bytes. */
const PYTORCH = `import json, resource, sys
from builders import builders
workload = json.loads(sys.argv[1])
step = builders(lambda f: f)[workload["kind"]](**workload["sizes"])
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
before = peak()
step()
print(peak() - before)`;

export const memory: Check = {
  summary: "what attention and the loss of a large vocabulary add to the peak, beside PyTorch if it is there",
  async *run(options: Options): AsyncGenerator<Finding> {
    const library = await start(options);
    const absence = whyNoPyTorch(options);
    if (absence) console.error(`Leaving out pytorch: ${absence}.`);
    const sized = <W extends Workload>(workload: W): W => (options.smoke ? shrink(workload) : workload);
    const ours = async (workload: Workload): Promise<number> => {
      const job = await buildJob(library, workload);
      resetPeakMemory();
      const before = memoryUsage().usedBytes;
      job.step();
      await job.finish();
      return memoryUsage().peakBytes - before;
    };
    function* theirs(subject: string, workload: Workload, aside = 0): Generator<Finding> {
      if (absence || options.smoke) return;
      const cwd = fileURLToPath(new URL("../../pytorch", import.meta.url));
      const bytes = Number(execFileSync(python(), ["-B", "-c", PYTORCH, JSON.stringify(workload)], { cwd }));
      yield { subject: `${subject}, pytorch`, value: (bytes - aside) / 1e6, unit: "MB" };
    }

    const peaks: number[] = [];
    for (const context of [2048, 16_384]) {
      const workload = sized({ kind: "attention", sizes: { heads: 2, context, features: 64 } });
      peaks.push(await ours(workload));
      yield { subject: `attention on ${context}`, value: peaks[peaks.length - 1] / 1e6, unit: "MB" };
      yield* theirs(`attention on ${context}`, workload);
    }
    yield { subject: "8 times the tokens", value: peaks[1] / peaks[0], unit: "times the memory", atMost: 8.1 };

    const loss = sized(WORKLOADS.get("vocabulary") as Workload<"vocabulary">);
    const gradientBytes = 4 * loss.sizes.cols * loss.sizes.depth;
    const subject = "vocabulary, less dW";
    yield { subject, value: ((await ours(loss)) - gradientBytes) / 1e6, unit: "MB", atMost: 150 };
    yield* theirs(subject, loss, gradientBytes);
  },
};
