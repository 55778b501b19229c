import { buffersOf } from "../ir/analysis.ts";
import type { Run } from "../run/run.ts";
import { describeKernel, type KernelDescription, labelOf } from "./describe-kernel.ts";
import { formatBytes, formatTable } from "./text.ts";

export interface ExplainedKernel extends KernelDescription {
  /** The positions of the kernels whose results it reads. */
  readonly reads: readonly number[];
  /** Bytes of the arena that are in use while it runs. */
  readonly liveBytes: number;
}

export interface ExplainedPlan {
  /** How many primitive nodes were recorded. */
  readonly nodes: number;
  /** In the order of the schedule. */
  readonly kernels: readonly ExplainedKernel[];
  /** The scratch memory that holds every temporary. */
  readonly arenaBytes: number;
  /** The most of it that is ever in use at once. */
  readonly peakLiveBytes: number;
  /** New storage for the results that survive. State that is updated in place needs none. */
  readonly outputBytes: number;
}

/** What the compiler made of some code. `JSON.stringify` gives its data. */
export class Explanation {
  /** One for a compiled function, and one for each eager op. */
  readonly plans: readonly ExplainedPlan[];

  constructor(runs: readonly Run[]) {
    this.plans = runs.map(explainRun);
  }

  toString(): string {
    return this.plans.map(planText).join("\n\n");
  }

  /** The kernels and the data between them, for Graphviz. */
  toDot(): string {
    const lines = this.plans.flatMap(({ kernels }, plan) =>
      kernels.flatMap(({ kind, size, sources, reads }, i) => {
        const label = [`${i}: ${kind} ${size}`, ...sources.map((source) => labelOf([source]))].map(escapeDot);
        const id = (kernel: number): string => `p${plan}k${kernel}`;
        return [`${id(i)} [label="${label.join("\\n")}"];`, ...reads.map((from) => `${id(from)} -> ${id(i)};`)];
      }),
    );
    return ["digraph plan {", ...["node [shape=box];", ...lines].map((line) => `  ${line}`), "}\n"].join("\n");
  }
}

function explainRun(run: Run): ExplainedPlan {
  const { plan, liveBytes, ownBytes, firstSlab } = run.plan;
  const writers: number[] = [];
  const kernels = plan.kernels.map((kernel, i): ExplainedKernel => {
    const buffers = buffersOf(kernel);
    const reads = [...new Set(buffers.reads.flatMap((buffer) => writers[buffer] ?? []))].sort((a, b) => a - b);
    for (const buffer of buffers.writes) writers[buffer] = i;
    return { ...describeKernel(run, i), reads, liveBytes: liveBytes[i] };
  });
  const sum = (sizes: readonly number[]): number => sizes.reduce((total, bytes) => total + bytes, 0);
  return {
    nodes: run.nodes.length,
    kernels,
    arenaBytes: sum(ownBytes.slice(firstSlab)),
    peakLiveBytes: liveBytes.reduce((peak, bytes) => Math.max(peak, bytes), 0),
    outputBytes: sum(ownBytes.slice(0, firstSlab)),
  };
}

function planText({ nodes, kernels, arenaBytes, peakLiveBytes, outputBytes }: ExplainedPlan): string {
  const memory = `arena ${formatBytes(arenaBytes)}, peak live ${formatBytes(peakLiveBytes)}, outputs ${formatBytes(outputBytes)}`;
  const rows = kernels.map(({ kind, size, liveBytes, sources }, i) => [
    `${i}`,
    kind,
    size,
    formatBytes(liveBytes),
    labelOf(sources),
  ]);
  const table = formatTable([["#", "kind", "size", "live", "ops"], ...rows], [0, 3]);
  return `${nodes} nodes in ${kernels.length} kernels; ${memory}\n${table}`;
}

function escapeDot(text: string): string {
  return text.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;").replace(/\s/g, " ");
}
