import { proxy, type Remote } from "comlink";
import type { CaseResult, Progress, Size } from "kindling/opperf";
import type { Engine } from "../engine/worker.ts";
import { messageOf } from "../protocol.ts";
import { byId, h, setText } from "./dom.ts";

const COMMON_OPS = ["add", "exp", "gelu", "sum", "softmax", "layerNorm", "matmul", "conv2d", "maxPool2d"];

export function benchmarkView(engine: Remote<Engine>): void {
  const [rows, bar] = [byId("results"), byId<HTMLProgressElement>("benchmark-progress")];
  const download = byId<HTMLAnchorElement>("download");
  let isRunning = false;

  function addRow({ result, done, total }: Progress): void {
    rows.append(resultRow(result));
    bar.value = done / total;
  }

  async function run(): Promise<string> {
    const ops = byId<HTMLSelectElement>("ops").value === "all" ? undefined : COMMON_OPS;
    const outcome = await engine.benchmark(ops, byId<HTMLSelectElement>("size").value as Size, proxy(addRow));
    if (!outcome) return "Stopped.";
    URL.revokeObjectURL(download.href);
    download.href = URL.createObjectURL(new Blob([outcome.html], { type: "text/html" }));
    download.hidden = false;
    const { results, ceilings } = outcome.report;
    const best = `${ceilings.gflops.toFixed(1)} GFLOP/s and ${ceilings.gbps.toFixed(1)} GB/s`;
    return `Measured ${results.length} cases. This device's ceilings are ${best}.`;
  }

  byId("measure").addEventListener("click", async () => {
    if (isRunning) return engine.stopBenchmark();
    [isRunning, download.hidden, bar.value] = [true, true, 0];
    rows.replaceChildren();
    setText("measure", "Stop");
    setText("benchmark-status", "Measuring the device's ceilings, then each op…");
    setText("benchmark-status", await run().catch((error: unknown) => `Failed: ${messageOf(error)}`));
    setText("measure", "Run");
    isRunning = false;
  });
}

function resultRow({ op, inputs, forward, backward, total, throughput, error }: CaseResult): HTMLElement {
  const name = h("th", { scope: "row" }, h("code", {}, op), h("small", {}, inputs.replaceAll("float32", "")));
  if (error) return h("tr", {}, name, h("td", { colSpan: 3, className: "failure" }, error));
  // A GPU without timestamps can time only both passes together.
  const times = total
    ? [h("td", { colSpan: 2 }, `${total.mean.toFixed(3)} ms for both`)]
    : [forward, backward].map((timing) => h("td", {}, timing ? `${timing.mean.toFixed(3)} ms` : "–"));
  if (!throughput) return h("tr", {}, name, ...times, h("td", {}, "–"));
  const { unit, gflops, gbps, share } = throughput;
  const rate = `${(unit === "GB/s" ? gbps : gflops).toFixed(1)} ${unit}`;
  const bar = h("progress", { value: share, ariaLabel: "Share of the ceiling" });
  return h("tr", {}, name, ...times, h("td", {}, rate, bar));
}
