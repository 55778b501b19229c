import { proxy, type Remote } from "comlink";
import type { Size } from "kindling/opperf";
import type { BenchmarkProgress, Engine } from "../engine/worker.ts";
import { messageOf } from "../protocol.ts";
import { byId, h, setOff, setText } from "./dom.ts";

const COMMON_OPS = ["add", "exp", "gelu", "sum", "softmax", "layerNorm", "matmul", "conv2d", "maxPool2d"];

export function benchmarkView(engine: Remote<Engine>): void {
  const [rows, bar] = [byId("results"), byId<HTMLProgressElement>("benchmark-progress")];
  const download = byId<HTMLAnchorElement>("download");
  let isRunning = false;

  function addRow(progress: BenchmarkProgress): void {
    rows.append(resultRow(progress));
    bar.value = progress.done / progress.total;
    setText("benchmark-notes", progress.summary.slice(1).join(" "));
  }

  async function run(): Promise<string> {
    const ops = byId<HTMLSelectElement>("ops").value === "all" ? undefined : COMMON_OPS;
    const outcome = await engine.benchmark(ops, byId<HTMLSelectElement>("size").value as Size, proxy(addRow));
    if (!outcome) return "Stopped.";
    URL.revokeObjectURL(download.href);
    download.href = URL.createObjectURL(new Blob([outcome.html], { type: "text/html" }));
    download.hidden = false;
    const { gflops, gbps } = outcome.ceilings;
    return `${outcome.summary[0]} This device's ceilings are ${gflops.toFixed(1)} GFLOP/s and ${gbps.toFixed(1)} GB/s.`;
  }

  byId("measure").addEventListener("click", async () => {
    if (isRunning) {
      // The worker hears of it only once the run under way has ended.
      setOff("measure", true);
      setText("benchmark-status", "Stopping after the run under way…");
      return engine.stopBenchmark();
    }
    [isRunning, download.hidden, bar.value] = [true, true, 0];
    rows.replaceChildren();
    setText("measure", "Stop");
    setText("benchmark-notes", "");
    setText("benchmark-status", "Measuring the device's ceilings, then each op…");
    setText("benchmark-status", await run().catch((error: unknown) => `Failed: ${messageOf(error)}`));
    setText("measure", "Run");
    setOff("measure", false);
    isRunning = false;
  });
}

function resultRow({ result: { op, inputs, throughput, error }, text }: BenchmarkProgress): HTMLElement {
  const name = h("th", { scope: "row" }, h("code", {}, op), h("small", {}, inputs.replaceAll("float32", "")));
  if (error) return h("tr", {}, name, h("td", { colSpan: 3, className: "failure" }, error));
  // A GPU without timestamps can time only both passes together.
  const times = text.total
    ? [h("td", { colSpan: 2 }, `${text.total} for both`)]
    : [text.forward, text.backward].map((time) => h("td", {}, time ?? "–"));
  if (!throughput) return h("tr", {}, name, ...times, h("td", {}, "–"));
  const bar = h("progress", { value: throughput.share, ariaLabel: "Share of the ceiling" });
  return h("tr", {}, name, ...times, h("td", {}, `${text.rate} `, h("small", {}, `${text.share}`), bar));
}
