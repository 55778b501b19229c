import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { useBackend } from "@kindling/tensor";
import { formatReport, runPerformanceTest } from "../src/index.ts";
import { reportOf, result, timing } from "./fixtures.ts";

/** Opens an HTML report, and gives the order of its rows after each of two clicks on a column of times. */
export async function ordersAfterClicks() {
  const rows = [
    result("<b>ten</b>", { forward: timing(10) }),
    result("absent"),
    result("nine", { forward: timing(9) }),
    result("zero", { forward: timing(0) }),
  ];
  const frame = Object.assign(document.createElement("iframe"), { srcdoc: formatReport(reportOf(rows), "html") });
  await new Promise((resolve) => document.body.appendChild(frame).addEventListener("load", resolve));
  const page = frame.contentDocument as Document;
  return [1, 2].map(() => {
    page.querySelectorAll("button")[1].click();
    return [...page.querySelectorAll("td:first-child")].map((cell) => cell.textContent);
  });
}

export async function benchmark(device: "cpu" | "webgpu") {
  useBackend(await (device === "cpu" ? createCpuBackend() : createWebGpuBackend({ allowSoftware: true })));
  const report = await runPerformanceTest(["exp", "sum"], { sizes: ["small"], warmup: 1, runs: 3 });
  return { report, csv: formatReport(report, "csv") };
}
