import type { Remote } from "comlink";
import type { CompileOptions, ExplainedKernel } from "kindling";
import type { Engine } from "../../engine/worker.ts";
import { byId, bytes, h, setText, whole } from "../dom.ts";
import { lineChart } from "../line-chart.ts";

const MIB = 2 ** 20;

/** Returns the function that compiles the step with the chosen options, and shows its plan. */
export function stepView(engine: Remote<Engine>): () => Promise<void> {
  const drawMemory = lineChart("memory-chart", [{ label: "In use", tone: "accent", stepped: "middle", fill: true }], {
    xTitle: "Kernel",
    format: (y) => bytes(y * MIB),
    tick: (y) => `${y} MiB`,
    y: { min: 0 },
  });
  async function show(): Promise<void> {
    const options = {
      fuse: byId<HTMLInputElement>("fuse").checked,
      schedule: byId<HTMLSelectElement>("schedule").value as CompileOptions["schedule"],
    };
    const [plan, { kernelGraph }] = await Promise.all([engine.explainStep(options), import("./kernel-graph.ts")]);
    setText("node-count", whole(plan.nodes));
    setText("kernel-count", whole(plan.kernels.length));
    setText("peak", bytes(plan.peakLiveBytes));
    setText("arena", bytes(plan.arenaBytes));
    drawMemory(plan.kernels.map(({ liveBytes }, x) => ({ x, y: liveBytes / MIB })));
    byId("graph").replaceChildren(kernelGraph(plan.kernels));
    byId("kernels").replaceChildren(...plan.kernels.map(kernelItem));
  }
  byId("step-options").addEventListener("change", show);
  return show;
}

function kernelItem({ kind, size, sources, liveBytes, reads }: ExplainedKernel, position: number): HTMLElement {
  const ops = sources.map(({ op, layer }) => h("code", {}, op, h("small", {}, layer ? ` ${layer}` : "")));
  const inputs = reads.length > 0 ? ` · reads ${reads.join(", ")}` : "";
  return h(
    "li",
    { className: `kind-${kind}` },
    h("b", {}, `${position} ${kind}`),
    h("small", {}, ` ${size}${inputs} · ${bytes(liveBytes)}`),
    h("div", { className: "ops" }, ...ops),
  );
}
