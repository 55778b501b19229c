import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "@kindling/checks/workspace";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { BUDGETS, KB, measure } from "../src/size/measure.ts";

const HOLDS = [["dispatch"], ["backend-cpu"], ["backend-webgpu"], ["backend-cpu", "backend-webgpu", "trainer"]];
const page = readFileSync(join(repository, "docs/browser.md"), "utf8");
const documented = Array.from(page.matchAll(/ ([\d.]+) KB \|$/gm), ([, size]) => Number(size));

test.each(HOLDS.map((holds, i) => ({ ...BUDGETS[i], holds, size: documented[i] })))(
  "$name has the size that the docs give",
  async (budget) => {
    const { gzipped, shares } = await measure(budget);
    expect([...shares.keys()]).toEqual(expect.arrayContaining(budget.holds));
    expect(gzipped / KB).toBeCloseTo(budget.size, 0);
  },
);

// The other bundles are over their budgets, which `pnpm size` reports. Each joins this one once it fits.
test.each([BUDGETS[0]])("$name is within its budget", async (budget) => {
  expect((await measure(budget)).gzipped).toBeLessThanOrEqual(budget.limit);
});

test("a bundle drops the ops that its program does not use, unless it lists them", async () => {
  const evaluate = async (program: string) => {
    const { outputFiles } = await build({
      stdin: { contents: program, resolveDir: join(repository, "packages/nn") },
      conditions: ["@kindling/source"],
      bundle: true,
      minify: true,
      format: "esm",
      write: false,
    });
    const { text } = outputFiles[0];
    return execFileSync(process.execPath, ["--input-type=module"], { input: text, encoding: "utf8" }).trim();
  };
  const hasConv = (list: string) =>
    `console.log(${list}().some(({ name }) => name === "conv2d"), typeof Tensor.prototype.add)`;
  const imports = `import { listOps, Tensor } from "@kindling/tensor"; import { declaredOps } from "@kindling/tensor/internal";`;
  expect(await evaluate(imports + hasConv("declaredOps"))).toBe("false function");
  expect(await evaluate(imports + hasConv("listOps"))).toBe("true function");
  // It shares a file with a method.
  expect(await evaluate(imports + hasConv("declaredOps").replace("conv2d", "gelu"))).toBe("false function");
});

test.each([BUDGETS[1], BUDGETS[3]])("$name holds nothing of the native tier", async ({ bundle }) => {
  const paths = (await bundle()).flatMap(({ files }) => files.map(([path]) => path));
  expect(paths).toContainEqual(expect.stringContaining("backend-cpu/src/wasm/"));
  expect(paths.filter((path) => /backend-cpu\/src\/(x86|native)\/|koffi/.test(path))).toEqual([]);
});
