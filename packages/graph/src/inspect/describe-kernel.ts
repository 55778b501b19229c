import { contractionAxes } from "../ir/analysis.ts";
import type { Kernel } from "../ir/kernel.ts";
import { sizeOf } from "../record/layout.ts";
import type { Run } from "../run/run.ts";

/** An op that a kernel computes. */
export interface KernelSource {
  readonly op: string;
  /** The path of its layer, or null outside any module. */
  readonly layer: string | null;
}

export interface KernelDescription {
  readonly kind: "map" | "reduce" | Exclude<Kernel["kind"], "loop">;
  /** The size of its work, in a form that suits the kind, such as `"64x128 over 784"`. */
  readonly size: string;
  /** What was fused into it, in recorded order. */
  readonly sources: readonly KernelSource[];
}

export function describeKernel(run: Run, position: number): KernelDescription {
  const { kernel } = run.plan.plan.calls[position];
  const sources = new Map<string, KernelSource>();
  for (const { op, layer } of run.originsOf(position)) {
    const source = { op, layer: layer?.path() ?? null };
    sources.set(labelOf([source]), source);
  }
  const kind = kernel.kind !== "loop" ? kernel.kind : kernel.reduced.includes(true) ? "reduce" : "map";
  return { kind, size: sizeText(kernel), sources: [...sources.values()] };
}

export function labelOf(sources: readonly KernelSource[]): string {
  return sources.map(({ op, layer }) => (layer === null ? op : `${op} (${layer})`)).join(", ");
}

function sizeText(kernel: Kernel): string {
  switch (kernel.kind) {
    case "loop": {
      const count = (reduced: boolean): number => sizeOf(kernel.sizes.filter((_, i) => kernel.reduced[i] === reduced));
      return count(true) === 1 ? `${count(false)}` : `${count(false)} over ${count(true)}`;
    }
    case "contract": {
      const { batch, rows, columns, depth } = contractionAxes(kernel);
      const [b, m, n, k] = [batch, rows, columns, depth].map((axes) => sizeOf(axes.map((axis) => kernel.sizes[axis])));
      return `${b > 1 ? `${b}x` : ""}${m}x${n} over ${k}`;
    }
    case "group":
      return `${kernel.members.reduce((sum, { sizes }) => sum + sizes[0], 0)} in ${kernel.members.length}`;
    case "repeat":
      return sizeText(kernel.members[0]);
    case "attention":
      return `${kernel.loads.query.sizes.join("x")} over ${kernel.loads.key.sizes.at(-2)}`;
    case "custom":
      return kernel.output.shape.join("x");
    default:
      return kernel.sizes.join("x");
  }
}
