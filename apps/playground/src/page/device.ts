import type { InitResult } from "kindling";
import { byId, h, setText } from "./dom.ts";

export function showDevice({ device, info, reason }: InitResult): void {
  const threads = info.threads === undefined ? "" : `, ${info.threads} thread${info.threads === 1 ? "" : "s"}`;
  setText("device-name", `Running on ${device === "cpu" ? "the CPU" : "WebGPU"}${threads}`);
  setText("device-reason", `because ${reason.split(/[:;]/)[0]}`);
  const facts = [
    ["Device", info.description],
    ["Chosen because", reason],
    ...Object.entries(info.features).map(([name, feature]) => [
      name,
      feature.enabled ? "on" : `off: ${feature.reason}`,
    ]),
  ];
  byId("device-facts").replaceChildren(...facts.flatMap(([name, text]) => [h("dt", {}, name), h("dd", {}, text)]));
}
