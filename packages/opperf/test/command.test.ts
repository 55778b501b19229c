import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineOp, listOps, t } from "@kindling/tensor";
import { afterAll, describe, expect, test } from "vitest";
import { parseFlags } from "../src/command/flags.ts";
import { opperf } from "../src/command/opperf.ts";
import type { Report } from "../src/index.ts";

const folder = mkdtempSync(join(tmpdir(), "opperf-"));
afterAll(() => rmSync(folder, { recursive: true }));

const QUICK = ["--sizes", "tiny", "-w", "0", "-r", "1"];

function file(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

async function run(...args: string[]) {
  const seen = { stdout: "", stderr: "" };
  const into = (name: keyof typeof seen) => ({
    write(text: string) {
      seen[name] += text;
    },
  });
  const status = await opperf(args, { stdout: into("stdout"), stderr: into("stderr") });
  return { status, ...seen };
}

async function reportOf(...args: string[]): Promise<Report> {
  return JSON.parse((await run(...QUICK, "-f", "json", ...args)).stdout);
}

describe("flags", () => {
  test.each([
    ["--device cpu", "cpu"],
    ["--ctx cpu(0)", "cpu"],
    ["--device webgpu", "webgpu"],
    ["--ctx gpu", "webgpu"],
    ["-- --ctx=gpu(0)", "webgpu"],
  ])("%s", (args, device) => expect(parseFlags(args.split(" ")).device).toBe(device));

  test.each([
    ["-p native", { profiler: "native" }],
    ["--profiler wall", { profiler: "wall" }],
    ["-p python", { profiler: "wall" }],
    ["--warmup 2 --runs 3", { warmup: 2, runs: 3 }],
    ...["float32", "float16", "bfloat16", "int32", "uint8", "bool"].map(
      (dtype) => [`--dtype ${dtype}`, { dtype }] as const,
    ),
  ] as const)("%s", async (args, method) => {
    const report = await reportOf("--ops", "mul", ...args.split(" "));
    expect(report.method).toMatchObject(method);
    expect(report.results[0].forward ?? report.results[0].total).toBeDefined();
  });

  test.each([
    ["table", /^Device +cpu/],
    ["md", /^# Operator benchmarks\n/],
    ["json", /^\{\n/],
    ["csv", /^# Device,/],
    ["html", /^<!doctype html>/],
  ])("-f %s goes to standard output, and progress to standard error", async (format, opening) => {
    const { status, stdout, stderr } = await run(...QUICK, "--ops", "abs", "-f", format);
    expect(stdout).toMatch(opening);
    expect(stderr).toBe("[1/1] abs(input: float32(3, 4))\n1 op, 1 case: 0 failed, 0 skipped\n");
    expect(status).toBe(0);
  });

  test("--ops, --category and --list choose ops", async () => {
    expect((await reportOf("--ops", "neg, abs")).results.map(({ op }) => op)).toEqual(["neg", "abs"]);
    expect((await run("--list", "--category", "conv")).stdout).toMatch(
      /^conv1d +conv\nconv2d +conv\nconv3d +conv\nconvTranspose2d +conv\nconvTranspose3d +conv\n$/,
    );
    expect((await run("--list")).stdout.trim().split("\n")).toHaveLength(listOps().length);
    expect((await run("--help")).stdout).toContain("--output-format");
  });

  test.each([
    ["--ops matmull", 'unknown op "matmull"; did you mean "matmul"?'],
    ["--warmpu 1", 'unknown flag "--warmpu"; did you mean "--warmup"?'],
    ["--category cnov", 'did you mean "conv"?'],
    ["-f markdown", "table, md, json, csv, html"],
    ["-p perf", '"native", "wall"'],
    ["--dtype float64", 'dtype must be one of "float32", "float16", "bfloat16", "int32"'],
    ["--ctx gpu(1)", "there is no gpu(1)"],
    ["--ctx cpu --device cpu", "give one"],
    ["--runs 0", "from 1"],
    ["--runs ten", "whole number"],
    ["--runs -1", "--runs"],
    ["--ops", "--ops"],
    ["--ops=", "one or more names"],
    ["abs", "--ops a,b"],
    ["--ops abs --category conv", "none of those ops"],
    ["--threshold 10", "needs --baseline"],
    ["--baseline a.json --threshold 0.2", "write 20, or 0.2%"],
    ["--baseline missing.json", "cannot read missing.json"],
    ["-o missing/a.json", "cannot write missing/a.json"],
  ])("%s gets a one-line error", async (args, message) => {
    const { status, stdout, stderr } = await run(...args.split(" "));
    expect(stderr).toContain(message);
    expect(stderr).toMatch(/^opperf: .*\n$/);
    expect([status, stdout]).toEqual([2, ""]);
  });
});

describe("files", () => {
  test("-o overwrites only with --force, and picks the format by the ending", async () => {
    const output = file("report.md", "precious");
    expect(await run("--ops", "abs", "-o", output)).toMatchObject({
      status: 2,
      stderr: `opperf: ${output} exists; pass --force to overwrite it\n`,
    });
    expect(readFileSync(output, "utf8")).toBe("precious");
    expect(await run(...QUICK, "--ops", "abs", "-o", output, "--force")).toMatchObject({ status: 0, stdout: "" });
    expect(readFileSync(output, "utf8")).toContain("| abs |");
  });

  test("--inputs takes lists by op, or one list for --ops, with a byte-order mark too", async () => {
    const byOp = file("by-op.json", '\ufeff{\r\n"sum": [{ "input": [5, 2], "dim": 1 }]\r\n}');
    expect((await reportOf("--inputs", byOp)).results).toMatchObject([{ inputs: "input: float32(5, 2), dim: 1" }]);
    const list = file("list.json", '[{ "input": [7] }]');
    expect((await reportOf("--inputs", list, "--ops", "abs,neg")).results).toHaveLength(2);
    expect((await run("--inputs", list)).stderr).toContain("needs --ops");
    expect((await run("--inputs", file("null.json", "null"))).stderr).toContain("list of one or more cases");
    expect((await run("--inputs", file("bad.json", "{,}"))).stderr).toContain("bad.json as JSON");
    expect((await run("--baseline", list)).stderr).toContain("not a report from opperf");
  });

  test("a failing op is recorded, the run goes on, and the status is 1", async () => {
    const inputs = file("failing.json", '{ "dot": [{ "input": [2], "other": [3] }], "abs": [{ "input": [2] }] }');
    const { status, stdout, stderr } = await run(...QUICK, "--inputs", inputs, "-f", "json");
    expect(JSON.parse(stdout).results).toMatchObject([{ error: expect.stringContaining("dot") }, { forward: {} }]);
    expect(stderr).toContain("1 failed");
    expect(status).toBe(1);
  });

  test("as a process, it finds the ops of an imported module and exits by itself", () => {
    const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
    const node = ["--import=tsx", "--conditions=@kindling/source", path("../src/command/main.ts")];
    const args = [...QUICK, "--import", path("own-op.ts"), "--category", "custom", "-f", "md"];
    const { status, stdout } = spawnSync(process.execPath, [...node, ...args], { encoding: "utf8" });
    expect(stdout).toMatch(/^\| imported \| [\d.]+ \| [\d.]+ \| \d+ \|/m);
    expect(status).toBe(0);
  });
});

test.each(["native", "wall"])(
  "under %s, --baseline passes the same build and catches a slowed op",
  async (profiler) => {
    const name = `slowed-${profiler}`;
    let repeats = 1;
    defineOp(name, { args: [t.tensor.arg("input")], returns: t.tensor, meta: { category: "custom" } }).implement(
      (x) => {
        let y = x;
        for (let at = 0; at < repeats; at++) y = y.matmul(x).tanh();
        return y;
      },
    );
    const baseline = join(folder, `${profiler}.json`);
    const args = ["--ops", `abs,${name}`, "--sizes", "small", "-p", profiler, "-r", "10"];
    expect((await run(...args, "-o", baseline)).status).toBe(0);
    // The wide threshold is for a machine that is busy with other tests.
    const compared = [...args, "--baseline", baseline, "--threshold", "300%"];
    expect(await run(...compared)).toMatchObject({ status: 0, stderr: expect.stringContaining("2 cases compared") });
    expect((await run(...compared, "-w", "6")).stderr).toContain("warning: the methods differ: warmup was 5");

    repeats = 60;
    const { status, stderr } = await run(...compared);
    expect(stderr).toContain(`regression: ${name}(`);
    expect(stderr).not.toContain("regression: abs");
    expect(status).toBe(1);
  },
);
