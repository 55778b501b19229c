import MarkdownIt from "markdown-it";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { compareAndConfirm } from "../src/command/baseline.ts";
import { compareReports, formatReport, type Report } from "../src/index.ts";
import { reportOf, result, timing } from "./fixtures.ts";

const HOSTILE = ["a|b", "a\\|b", "<script>alert(1)</script>", "=1+1", "*a* `b` [c](d) &amp; _e_", 'a,"b"'];
const throughput = { gflops: 1.25, gbps: 10, unit: "GB/s", share: 0.5 } as const;
const failed = result("broken", { error: "first line\nsecond | <line>" });
const native = reportOf([
  result("exp", { forward: timing(1.5), backward: timing(2.5), peakBytes: 1024, throughput }),
  result("view", { forward: timing(0), peakBytes: 0 }),
  failed,
]);
const wall = reportOf([result("exp", { total: { mean: 2, min: 1, p50: 3, p90: 4, p99: 5 } }), failed], {
  profiler: "wall",
});
const hostile = reportOf(HOSTILE.map((name) => result(name, { inputs: name, error: name, throughput })));

/** The text of each cell. Any markup in one fails the test. */
function markdownRows(report: Report): string[][] {
  const text = formatReport(report, "md");
  const tokens = new MarkdownIt({ html: true }).parse(text, {});
  const rows: string[][] = [];
  for (const [at, { type }] of tokens.entries()) {
    if (type === "tr_open") rows.push([]);
    if (type !== "th_open" && type !== "td_open") continue;
    const parts = tokens[at + 1].children ?? [];
    expect(parts.map((part) => part.type)).toEqual(["text"]);
    rows.at(-1)?.push(parts[0].content);
  }
  // A parser drops the cells past the header's count, so those are looked for in the source.
  const lines = text.split("\n").filter((line) => line.startsWith("|"));
  expect(lines.map((line) => line.split(/(?<!\\)\|/).length - 2)).toEqual(lines.map(() => rows[0].length));
  return rows;
}

describe("formats", () => {
  const inputs = "input: float32(8, 8)";

  test("Markdown for native has 5 cells in every row", () => {
    expect(markdownRows(native)).toEqual([
      ["Operator", "Avg Forward Time (ms)", "Avg. Backward Time (ms)", "Max Mem Usage (Storage) (Bytes)", "Inputs"],
      ["exp", "1.5000", "2.5000", "1024", inputs],
      ["view", "0.0000", "---", "0", inputs],
      ["broken", "---", "---", "---", inputs],
    ]);
  });

  test("Markdown for wall has 6 cells in every row", () => {
    expect(markdownRows(wall)).toEqual([
      ["Operator", "Avg Time (ms)", "P50 Time (ms)", "P90 Time (ms)", "P99 Time (ms)", "Inputs"],
      ["exp", "2.0000", "3.0000", "4.0000", "5.0000", inputs],
      ["broken", "---", "---", "---", "---", inputs],
    ]);
  });

  test.each(["table", "md", "json", "csv", "html"] as const)(
    "%s opens with the setting, and tells failures",
    (format) => {
      const text = formatReport(native, format);
      const opening = text.slice(0, text.indexOf("float32(8, 8)"));
      for (const word of ["Abacus", "simd", "1.0.0", "native", "float32", "20"]) expect(opening).toContain(word);
      expect(text).toMatch(/first line( |\\n)second/);
    },
  );

  test("the table, HTML and JSON give the throughput and its share", () => {
    expect(formatReport(native, "table")).toMatch(/^exp +1\.50 ms +2\.50 ms +1024 +10\.0 GB\/s +50\.0% +input/m);
    expect(formatReport(native, "html")).toMatch(/>10\.0 GB\/s<.*>50\.0%</);
    expect(JSON.parse(formatReport(native, "json"))).toEqual(native);
  });

  test.each(["table", "html"] as const)("%s heads medians as such, and prints no time as zero", (format) => {
    const text = formatReport(
      reportOf([
        result("skewed", { forward: { ...timing(1, 2), mean: 7 }, backward: timing(0.00004) }),
        result("view", { forward: { ...timing(0), kernels: 0 }, backward: { ...timing(0, 0.1), kernels: 1 } }),
      ]),
      format,
    );
    expect(text).toMatch(/Median Forward.*Median Backward.*2\.00 ms.*0\.0000400 ms.*no kernel.*too quick/s);
    expect(text).not.toMatch(/Avg|7\.00 ms|[ >]0\.?0* ms/);
  });

  test.each(["table", "html"] as const)(
    "%s counts failures apart, and says why a rate passes its ceiling",
    (format) => {
      expect(formatReport(native, format)).toContain("Measured 2 cases; 1 failed.");
      expect(formatReport(native, format)).not.toContain("nearer cache");
      const above = reportOf([result("exp", { throughput: { ...throughput, share: 4.08 } })]);
      expect(formatReport(above, format)).toContain("408.0%*");
      expect(formatReport(above, format)).toMatch(/\* The ceilings .* nearer cache/);
    },
  );

  test("HTML loads nothing, and plots each case that has a throughput under the roof", () => {
    const html = formatReport(native, "html");
    expect(html).not.toMatch(/src=|href=|url\(|@import|NaN|Infinity/);
    const [, x, y] = (/<circle cx="(.*?)%" cy="(.*?)%"/.exec(html) ?? []).map(Number);
    const roof = /<line x1="(.*?)%" y1="(.*?)%" x2="(.*?)%" y2="(.*?)%" stroke="currentColor"/;
    const [, x0, y0, x1, y1] = (roof.exec(html) ?? []).map(Number);
    expect(html.match(/<circle/g)).toHaveLength(1);
    expect(y).toBeGreaterThan(y0 + ((y1 - y0) * (x - x0)) / (x1 - x0));
    expect(formatReport(wall, "html")).not.toMatch(/NaN|Infinity/);
  });

  test("names stay text in Markdown", () => {
    const rows = markdownRows(hostile).slice(1);
    expect(rows).toEqual(HOSTILE.map((name) => [name, "---", "---", "---", name]));
    expect(new MarkdownIt({ html: true }).render(formatReport(hostile, "md"))).not.toMatch(/<(script|em|code|a)\b/);
  });

  test("names stay text in CSV", () => {
    const { data } = Papa.parse(formatReport(hostile, "csv"), { comments: "#", skipEmptyLines: true });
    const cells = HOSTILE.map((name) => (name === "=1+1" ? "'=1+1" : name));
    expect(data.slice(1)).toEqual(cells.map((cell) => [cell, "---", "---", "---", cell]));
  });

  test("names stay text in HTML and in a terminal", () => {
    expect(formatReport(hostile, "html").match(/<script>/g)).toHaveLength(1);
    expect(formatReport(reportOf([result("a\u001b[2J\nb")]), "table")).toContain("a [2J b");
  });
});

describe("comparing", () => {
  /** One op for each factor, that many times slower than 1 ms. */
  const run = (factors: number[]) =>
    reportOf(factors.map((factor, at) => result(`op${at}`, { forward: timing(factor, 1.05 * factor) })));
  const many = (factor: number) => Array<number>(20).fill(factor);
  const regressed = (...args: Parameters<typeof compareReports>) =>
    compareReports(...args).regressions.map(({ op }) => op);

  test("a report equals itself", () => {
    const comparison = compareReports(native, native);
    expect(comparison).toMatchObject({ compared: 2, drift: 1, regressions: [], improvements: [] });
  });

  test("a slower pass regresses, and a faster one improves", () => {
    const after = reportOf([result("exp", { forward: timing(0.5), backward: timing(5) })]);
    expect(compareReports(native, after)).toMatchObject({
      regressions: [{ op: "exp", phase: "backward", before: 2.5, after: 5 }],
      improvements: [{ op: "exp", phase: "forward", before: 1.5, after: 0.5 }],
      warnings: [],
    });
  });

  test("the threshold is a percentage", () => {
    expect(regressed(run([1, 1]), run([1.3, 1.5]))).toEqual(["op1"]);
    expect(regressed(run([1, 1]), run([1.3, 1.5]), { threshold: 10 })).toEqual(["op0", "op1"]);
    expect(() => compareReports(native, native, { threshold: Number.NaN })).toThrow("percentage");
  });

  test.each([
    ["slow runs beside a fast one", timing(1), timing(1, 30)],
    ["one lucky run in the baseline", timing(0.2, 1), timing(1)],
    ["a few microseconds", timing(0.002), timing(0.02)],
  ])("%s are noise", (_, before, after) => {
    const [baseline, current] = [before, after].map((forward) => reportOf([result("exp", { forward })]));
    expect(regressed(baseline, current)).toEqual([]);
  });

  test("a slower machine is allowed for and warned of, and hides no slower op", () => {
    const comparison = compareReports(run([1, ...many(1)]), run([3, ...many(1.45)]));
    expect(comparison).toMatchObject({ drift: 1.45, regressions: [{ op: "op0" }] });
    expect(comparison.warnings).toEqual([expect.stringContaining("most ops take 1.45 times as long")]);
  });

  test("drift does not excuse a few ops, nor a large slowdown of all", () => {
    expect(regressed(run([1, 1, 1]), run([1.45, 1.45, 1.45]))).toHaveLength(3);
    expect(regressed(run(many(1)), run(many(3)))).toHaveLength(20);
  });

  test("cases with one description are matched in order", () => {
    const report = reportOf([10, 1].map((time) => result("exp", { forward: timing(time) })));
    expect(compareReports(report, report)).toMatchObject({ compared: 2, regressions: [], improvements: [] });
  });

  test("other environments and methods are warned of, and only like is compared with like", () => {
    const elsewhere = { ...wall, environment: { ...wall.environment, threads: 8, version: "2.0.0" } };
    expect(compareReports(native, elsewhere)).toMatchObject({
      compared: 0,
      warnings: [
        "the environments differ: threads was 2 and is now 8",
        'the methods differ: profiler was "native" and is now "wall"',
        expect.stringContaining("not compared: 2 cases"),
      ],
    });
    const [forwardOnly, both] = [false, true].map((hasBackward) =>
      reportOf([result("exp", { hasBackward, total: timing(hasBackward ? 3 : 1) })]),
    );
    expect(compareReports(forwardOnly, both)).toMatchObject({ compared: 0, regressions: [] });
  });

  test("a slowdown counts only if it is there when measured again", async () => {
    const asked: string[][] = [];
    const { regressions } = await compareAndConfirm(run([1, 1, 1]), run([5, 5, 1]), undefined, async (ops) => {
      asked.push(ops);
      return reportOf(run([1, 5, 9]).results.filter(({ op }) => ops.includes(op)));
    });
    expect(regressions.map(({ op }) => op)).toEqual(["op1"]);
    expect(asked).toEqual([["op0", "op1"], ["op1"], ["op1"]]);
  });
});
