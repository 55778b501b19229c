import { expect, test } from "vitest";
import { drawChart, parseResults } from "../src/chart/chart.ts";

const RESULTS = `> pnpm bench --json\r
{"peer":"kindling","workload":"mlp","ms":2.5,"firstMs":100}\r
{"peer":"<b>&","workload":"mlp","ms":10.04}
{"peer":"<b>&","workload":"cnn","ms":null,"error":"no"}
{"peer":"kindling","workload":"cnn","ms":30}
`;

test("bars are to scale within a workload, failures are named, and names stay text", async () => {
  const svg = await drawChart(parseResults(RESULTS, "results"), "A title");
  const texts = [...svg.matchAll(/>([^<]+)<\/text>/g)].map(([, text]) => text);
  expect(texts).toEqual(
    expect.arrayContaining(["A title", "mlp", "cnn", "2.5", "10", "30", "failed", "&lt;b&gt;&amp;"]),
  );
  const widths = [...svg.matchAll(/"bar" d="M[\d.,]+h([\d.]+)/g)].map(([, width]) => Math.round(Number(width)));
  expect(widths.sort((a, b) => a - b)).toEqual([0, 70, 280, 280]);
});

test("bad results are named", () => {
  expect(() => parseResults("", "a.jsonl")).toThrow("a.jsonl has no results");
  expect(() => parseResults('\n{"peer":"a","workload":"b","ms":"1"}', "a.jsonl")).toThrow("a.jsonl, line 2: expected");
  expect(() => parseResults('{"peer":', "a.jsonl")).toThrow("a.jsonl, line 1");
  expect(() => drawChart(parseResults(RESULTS + RESULTS, "a.jsonl"), "")).toThrow("two results for kindling on mlp");
});
