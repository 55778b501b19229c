import type { RunReport } from "../backend.ts";
import type { CompiledPlan } from "../compile/compiled-plan.ts";
import { describeOrigin, type Node, type Origin } from "../record/operation.ts";
import { type Entry, nodesOf } from "../record/tape.ts";
import type { InFlight } from "./in-flight.ts";

const MAX_NAMED_OPS = 6;

/** One run of a plan, with the nodes that it stands for this time. */
export class Run implements RunReport {
  /** @internal */
  readonly plan: CompiledPlan;
  /** Whether the plan missed the cache. */
  readonly compiled: boolean;
  /** @internal Counts the runs of a stream that tells of failures late; else 0. */
  readonly id: number;
  commitFrom: number | undefined = undefined;
  /** An observer may set this, to be told each kernel's time. */
  time: ((kernel: number, milliseconds: number) => void) | undefined = undefined;
  readonly #inFlight: InFlight | null;
  readonly #entries: readonly Entry[];
  #nodes: readonly Node[] | undefined;

  /** @internal */
  constructor(plan: CompiledPlan, entries: readonly Entry[], compiled: boolean, inFlight: InFlight | null) {
    this.#inFlight = inFlight;
    this.id = inFlight ? ++inFlight.lastRun : 0;
    this.plan = plan;
    this.#entries = entries;
    this.compiled = compiled;
  }

  /** @internal */
  get nodes(): readonly Node[] {
    this.#nodes ??= nodesOf(this.#entries);
    return this.#nodes;
  }

  /** Whether its plan needed all of the compiler, as one that only has new sizes does not. */
  get wasFused(): boolean {
    return this.compiled && !this.plan.isResized;
  }

  /** The ops that were fused into a kernel. */
  originsOf(kernel: number): Origin[] {
    return [...new Set(this.plan.plan.calls[kernel].nodes.map((node) => this.nodes[node].origin))];
  }

  fault(site: number, value: number, detail: number): Error {
    const { node, message } = this.plan.sites[site];
    const { origin } = this.nodes[node];
    const text = message(value, detail);
    const error = origin.toError?.(text) ?? new RangeError(`${describeOrigin(origin)}: ${text}`);
    error.stack = origin.trace?.stack?.replace(/^(Error\n)?/, () => `${error}\n`) ?? error.stack;
    return error;
  }

  failed(error: Error): void {
    this.#inFlight?.failedFrom(this.id, error);
  }

  describe(kernel?: number): string {
    const origins = kernel === undefined ? this.nodes.map(({ origin }) => origin) : this.originsOf(kernel);
    const names = new Set<string>();
    for (const origin of origins) {
      if (names.size === MAX_NAMED_OPS) return `${[...names].join(", ")} and more`;
      names.add(describeOrigin(origin));
    }
    return [...names].join(", ");
  }

  /** Why this run could not use the plan of an earlier one. */
  differenceFrom(earlier: Run): string {
    for (const [i, node] of this.nodes.slice(0, earlier.nodes.length).entries()) {
      const [was, is] = [earlier.nodes[i], node].map(summarize);
      if (was !== is) return `${is} took the place of ${was}`;
    }
    return this.nodes.length === earlier.nodes.length
      ? "its ops had the same shapes, but other strides, options or surviving results"
      : `it recorded ${this.nodes.length} ops instead of ${earlier.nodes.length}`;
  }
}

function summarize({ origin, operands, output }: Node): string {
  const shapes = operands.flatMap((operand) => {
    if (!operand.storage) return [];
    return `[${operand.shape.join(", ")}]${operand.offset === 0 ? "" : ` at offset ${operand.offset}`}`;
  });
  return `${describeOrigin(origin)} from ${shapes.join(" and ") || "nothing"} to [${output.shape.join(", ")}]`;
}
