import type { Remote } from "comlink";
import type { CompileOptions, ExplainedKernel, ExplainedPlan } from "kindling";
import type { Engine } from "../../engine/worker.ts";
import type { Point } from "../../protocol.ts";
import { byId, bytes, h, oneAtATime, setText, whole } from "../dom.ts";
import { lineChart } from "../line-chart.ts";
import { describeChange, earlierPositions } from "./changes.ts";
import { kernelGraph } from "./kernel-graph.ts";

const MIB = 2 ** 20;

/** Returns the function that compiles the step with the chosen options, and shows its plan beside the one before. */
export function stepView(engine: Remote<Engine>): () => Promise<void> {
  const drawMemory = lineChart(
    "memory-chart",
    [
      { label: "Now", tone: "accent", stepped: "middle", fill: true },
      { label: "Before the change", tone: "cool", stepped: "middle", borderDash: [4, 3] },
    ],
    { xTitle: "Kernel", format: (y) => bytes(y * MIB), tick: (y) => `${y} MiB`, y: { min: 0 } },
  );
  let shown: { setting: string; plan: ExplainedPlan } | undefined;

  const show = oneAtATime(async () => {
    const [{ checked: fuse }, schedule] = [byId<HTMLInputElement>("fuse"), byId<HTMLSelectElement>("schedule")];
    const setting = `${fuse ? "fused" : "not fused"}, ${schedule.selectedOptions[0].text.toLowerCase()}`;
    if (setting === shown?.setting) return;
    const plan = await engine.explainStep({ fuse, schedule: schedule.value as CompileOptions["schedule"] });
    const earlier = shown;
    shown = { setting, plan };
    setText("node-count", whole(plan.nodes));
    setText("kernel-count", whole(plan.kernels.length));
    setText("peak", bytes(plan.peakLiveBytes));
    setText("arena", bytes(plan.arenaBytes));
    if (earlier) setText("change", `Against “${earlier.setting}”: ${describeChange(earlier.plan, plan)}`);
    drawMemory(memoryOf(plan), earlier ? memoryOf(earlier.plan) : []);
    const [strips, marks] = [kernelGraph(plan.kernels), earlier ? marksOf(earlier.plan, plan) : []];
    byId("graph").replaceChildren(...plan.kernels.map((kernel, i) => kernelRow(kernel, i, strips[i], marks[i])));
  });
  byId("step-options").addEventListener("change", show);
  return show;
}

function memoryOf({ kernels }: ExplainedPlan): Point[] {
  return kernels.map(({ liveBytes }, x) => ({ x, y: liveBytes / MIB }));
}

/** Among other kernels, every position has changed, so then only the new ones are marked. */
function marksOf(earlier: ExplainedPlan, plan: ExplainedPlan): string[] {
  const positions = earlierPositions(earlier, plan);
  if (positions.includes(undefined)) return positions.map((was) => (was === undefined ? "new" : ""));
  return positions.map((was, position) => (was === position ? "" : `was ${was}`));
}

function kernelRow(kernel: ExplainedKernel, position: number, strip: SVGElement, mark?: string): HTMLElement {
  const { kind, size, sources, liveBytes, reads } = kernel;
  const ops = sources.map(({ op, layer }) => h("code", {}, op, h("small", {}, layer ? ` ${layer}` : "")));
  const inputs = reads.length > 0 ? ` · reads ${reads.join(", ")}` : "";
  const title = [h("b", {}, `${position} ${kind}`), " ", mark ? h("mark", {}, mark) : ""];
  return h(
    "li",
    { className: `kind-${kind}` },
    h("div", { className: "strip" }, strip),
    h("p", {}, ...title, h("small", {}, ` ${size}${inputs} · ${bytes(liveBytes)}`)),
    h("div", { className: "ops" }, ...ops),
  );
}
