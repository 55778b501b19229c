// A page's bundle, run in Node, where the CPU's attention and convolution kernels are a file of their own.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { repository } from "@kindling/checks/workspace";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../src/consumer/shell.ts";
import { writeFiles } from "../src/consumer/tarballs.ts";

const START = `import { createCpuBackend } from "@kindling/backend-cpu";
  import { useBackend } from "@kindling/tensor";
  useBackend(await createCpuBackend());`;

const ATTEND = `import { explain, randn, scaledDotProductAttention } from "@kindling/tensor";
  export async function attend() {
    const x = randn([1, 64, 8]);
    let y;
    const { plans } = explain(() => void (y = scaledDotProductAttention(x, x, x).keep()));
    const error = await y.sub(x.matmul(x.transpose(1, 2)).div(Math.sqrt(8)).softmax(-1).matmul(x)).abs().max().item();
    console.log(plans[0].kernels.some(({ kind }) => kind === "attention") ? "fused" : "composite", error < 1e-5);
  }`;

async function output(main: string, { withoutKernels = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "kindling-page-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, { "main.js": main, "attend.js": ATTEND, "package.json": `{ "type": "module" }` });
  await build({
    absWorkingDir: folder,
    entryPoints: ["main.js"],
    nodePaths: ["kindling", "tensor"].map((id) => join(repository, "packages", id, "node_modules")),
    conditions: ["@kindling/source"],
    bundle: true,
    splitting: true,
    format: "esm",
    outdir: "dist",
  });
  const kernels = readdirSync(join(folder, "dist")).find((name) => name.startsWith("specialised-kernels"));
  if (withoutKernels) rmSync(join(folder, "dist", kernels));
  return (await run(folder, process.execPath, "dist/main.js")).trim();
}

test("a page that has attention fuses it from its first call", async () => {
  expect(await output(`import { attend } from "./attend.js"; ${START} await attend();`)).toBe("fused true");
});

test("a page that gets attention after the start fuses it from its first read on", async () => {
  const main = `import { specialisedKernels } from "@kindling/graph"; import { attend } from "./attend.js";
    specialisedKernels.wanted = false;
    ${START}
    specialisedKernels.wanted = true;
    await attend();
    await attend();`;
  expect(await output(main)).toBe("composite true\nfused true");
});

test("compile and replay do not hold on to the composites from before the kernels came", async () => {
  const main = `import { specialisedKernels } from "@kindling/graph";
    import { compile, explain, randn, recurrence, replay, scaledDotProductAttention } from "@kindling/tensor";
    specialisedKernels.wanted = false;
    ${START}
    specialisedKernels.wanted = true;
    const [q, k, v, h, input, hidden] = [[4, 64, 8], [4, 64, 8], [4, 64, 8], [64, 8], [8, 8], [8, 8]].map((shape) => randn(shape));
    const layers = () => recurrence(scaledDotProductAttention(q, k, v), [h], input, hidden);
    const steps = [compile(layers), replay(layers)];
    const fusedBy = (step) => explain(step).plans[0].kernels.filter(({ kind }) => /attention|repeat/.test(kind)).length;
    const threeCalls = () => steps.map((step) => [step, step, step].map(fusedBy).join("")).join(" ");
    console.log(threeCalls());
    await h.data();
    console.log(threeCalls());`;
  expect(await output(main)).toBe("000 000\n222 222");
});

test("a page that gets linalg after the start has its answers before its kernels come", async () => {
  const main = `import { specialisedKernels } from "@kindling/graph"; import { cat, linalg, randn } from "@kindling/tensor";
    console.log(specialisedKernels.wanted);
    specialisedKernels.wanted = false;
    ${START}
    specialisedKernels.wanted = true;
    const [q, b] = [linalg.qr(randn([2, 70, 70]))[0], randn([2, 70, 12])];
    const definite = q.matmul(q.transpose(1, 2)).add(b.matmul(b.transpose(1, 2)));
    const answers = () => cat([linalg.solve(q, b), linalg.cholesky(definite), ...linalg.slogdet(q)].map((x) => x.flatten()));
    const early = answers();
    await early.data();
    const difference = await early.sub(answers()).abs().max().item();
    console.log(difference > 0 ? "other code" : "same code", difference < 1e-3);`;
  expect(await output(main)).toBe("true\nother code true");
});

test("a page that has no such op does not ask for the kernels", async () => {
  const main = `import { ones } from "@kindling/tensor"; ${START} console.log(await ones([3]).sum().item());`;
  expect(await output(main, { withoutKernels: true })).toBe("3");
});

test("a page that has convolutions asks for them, and goes on with a warning if they do not come", async () => {
  const main = `import { conv2d, ones } from "@kindling/tensor"; ${START}
    console.log(await conv2d(ones([1, 1, 3, 3]), ones([1, 1, 3, 3])).item());`;
  expect(await output(main, { withoutKernels: true })).toMatch(/^9\nkindling: some ops will be slower/);
});
