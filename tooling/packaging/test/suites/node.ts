import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "@kindling/checks/workspace";
import { describe, expect, test } from "vitest";
import { run } from "../../src/consumer/shell.ts";
import { PACKAGES, type Tarballs, writeFiles } from "../../src/consumer/tarballs.ts";
import { findQuickStart } from "../../src/manual/samples.ts";
import { expectTrained, fixture, quickStartAsJavaScript, TSC, TYPE_ROOTS } from "./programs.ts";

/** Runs the quick start as it is, and notes every loss that it differentiates. */
const observing = (script: string) => `
  import { writeFileSync } from "node:fs";
  import { init, Tensor } from "kindling";
  const { backward } = Tensor.prototype;
  const losses = [];
  Tensor.prototype.backward = function (...args) {
    losses.push(this.item());
    return backward.apply(this, args);
  };
  await import("./${script}");
  const { threads } = (await init({ device: "cpu" })).info.features;
  writeFileSync("observed.json", JSON.stringify({ losses: await Promise.all(losses), threads }));`;

/** Its own declarations need names of the DOM's and clash with others, so who uses it needs `skipLibCheck`. */
const WEBGPU_TYPES = join(repository, "packages/backend-webgpu/node_modules/@webgpu/types");

const installed = (project: string) =>
  readdirSync(join(project, "node_modules"), { recursive: true, encoding: "utf8" })
    .flatMap((path) => /^(.*)\/package\.json$/.exec(path)?.[1] ?? [])
    .sort();

export function testInNode(tarballs: Tarballs, everything: () => string) {
  async function expectQuickStartTrains(script: string) {
    writeFiles(everything(), { "observe.js": observing(script) });
    await run(everything(), "node", "observe.js");
    const { losses, threads } = JSON.parse(readFileSync(join(everything(), "observed.json"), "utf8"));
    expect(losses.length, "calls of backward").toBeGreaterThan(1);
    expect(losses.at(-1)).toBeLessThan(losses[0] / 2);
    expect(threads.enabled ? "on" : threads.reason).toMatch(/^on$|^there is one core, or a CPU quota/);
  }

  describe("in Node", () => {
    test("the quick start trains, compiled by tsc --strict", async () => {
      writeFiles(everything(), { "typed.ts": findQuickStart(repository) });
      expect(await run(everything(), TSC, "--strict", "typed.ts")).toBe("");
      await expectQuickStartTrains("typed.js");
    });

    test("the quick start trains as plain JavaScript", async () => {
      writeFiles(everything(), { "plain.js": quickStartAsJavaScript() });
      await expectQuickStartTrains("plain.js");
    });

    const [BROWSER, NODE] = ["--module preserve --lib es2023,dom", "--module nodenext --lib es2023 --types node"];
    test.each([
      ["a browser", BROWSER, true],
      ["Node", NODE, false],
      ["Node and @webgpu/types", `${NODE},${WEBGPU_TYPES} --skipLibCheck`, true],
      ["a browser and @webgpu/types", `${BROWSER} --types ${WEBGPU_TYPES} --skipLibCheck`, true],
    ])("every package's declarations compile with only the types of %s", async (_, flags, hasWebGpu) => {
      const imports = PACKAGES.map(({ manifest }) => `import "${manifest.name}";`).join("\n");
      const use = `
        import { createWebGpuBackend } from "@kindling/backend-webgpu";
        import { init } from "kindling";
        const { gpuDevice } = await createWebGpuBackend();
        await init({ device: gpuDevice });
        ${hasWebGpu ? "gpuDevice.createBuffer({ size: 4, usage: 8 });" : "// @ts-expect-error: nothing declares it"}
        const device: GPUDevice = gpuDevice;
        // @ts-expect-error: it is no device
        await createWebGpuBackend({ device: { destroy() {} } });`;
      writeFiles(everything(), { "all.ts": imports + use });
      const args = ["--strict", "--noEmit", "--typeRoots", TYPE_ROOTS, ...flags.split(" "), "all.ts"];
      expect(await run(everything(), TSC, ...args)).toBe("");
    });

    test("worker threads start, and the process exits", async () => {
      const main = `
        import { train } from "./train.js";
        let workers = 0;
        process.on("worker", () => workers++);
        console.log(JSON.stringify({ ...(await train()), workers }));`;
      writeFiles(everything(), { "train.js": fixture("train.js"), "threads.js": main });
      const result = JSON.parse(await run(everything(), "node", "threads.js"));
      expectTrained(result, 2);
      expect(result.workers).toBe(1);
    });

    test("npx kindling doctor runs", async () => {
      expect(await run(everything(), "npx", "--no", "kindling", "doctor")).toMatch(/simd.*threads.*webgpu/is);
    });

    test("npx kindling fine-tunes and predicts", async () => {
      const model = join(repository, "packages/models/test/architectures/fixtures/sentences");
      const data = join(repository, "packages/kindling/test/tasks/rows.parquet");
      const kindling = (...args: string[]) => run(everything(), "npx", "--no", "--", "kindling", ...args, "--quiet");
      await kindling("finetune", "--model", model, "--data", data, "--epochs", "1", "--out", "tuned");
      expect(await kindling("predict", "tuned", data, "--json")).toMatch(
        /^(\{"label":"\w+","score":0\.\d+,"row":\d+\}\n){40}$/,
      );
      expect(await kindling("export", "tuned", "--onnx", "tuned.onnx")).toContain("Wrote tuned.onnx");
    });

    test("npx opperf runs", async () => {
      await run(everything(), "npx", "--no", "--", "opperf", "--ops", "relu", "-o", "report.json");
      expect(readFileSync(join(everything(), "report.json"), "utf8")).toContain('"relu"');
    });

    test("dispatch works alone", async () => {
      const project = await tarballs.install("dispatch", ["dispatch"]);
      expect(installed(project)).toEqual(["@kindling/dispatch"]);
      const main = `
        import { createRegistry, t } from "@kindling/dispatch";
        const twice = createRegistry().declare("twice", { args: [t.number.arg("x")], returns: t.number }).implement((x) => 2 * x);
        console.log(twice(21));`;
      writeFiles(project, { "main.js": main });
      expect(await run(project, "node", "main.js")).toBe("42\n");
    });

    test("metrics works with only tensor and a backend", async () => {
      const ids = ["backend-cpu", "dispatch", "graph", "metrics", "tensor"];
      const project = await tarballs.install("metrics", ids);
      const required = installed(project).filter((name) => !name.includes("koffi"));
      expect(required).toEqual(ids.map((id) => `@kindling/${id}`));
      const main = `
        import { createCpuBackend } from "@kindling/backend-cpu";
        import { MeanSquaredError } from "@kindling/metrics";
        import { tensor, useBackend } from "@kindling/tensor";
        useBackend(await createCpuBackend());
        const error = new MeanSquaredError();
        error.update(tensor([1, 2]), tensor([1, 5]));
        console.log(await error.compute());`;
      writeFiles(project, { "main.js": main });
      expect(await run(project, "node", "main.js")).toBe("4.5\n");
    });
  });
}
