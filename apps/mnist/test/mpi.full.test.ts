import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { canTestWithMpi, mpiImplementations, startJob } from "@kindling/adapters/mpi";
import { expect, test } from "vitest";
import { scratch, writeDataset } from "./support.ts";

const main = fileURLToPath(new URL("../src/main.ts", import.meta.url));
const folder = writeDataset("stripes", 601, 51);

for (const name of mpiImplementations) {
  test.runIf(canTestWithMpi(name))(`under ${name}, two ranks train, and one reports on all test images`, async () => {
    const out = join(scratch, name);
    const flags = ["--device=cpu", "--data", folder, "--batch-size=6", "--out", out, "--json"];
    const job = startJob(name, 2, ["--import=tsx", "--conditions=@kindling/source", main, ...flags]);
    const { code, stdout, stderr } = await job.ended;
    expect(code, stderr).toBe(0);
    expect(stderr.match(/Epoch 1\/1 {2}51\/51/g)).toHaveLength(1);
    expect(stdout.match(/Training on|Test accuracy/g)).toHaveLength(2);
    expect(JSON.parse(stdout.trimEnd().split("\n").at(-1) as string)).toMatchObject({ accuracy: 1, ranks: 2 });
    expect(stdout, "the confusion matrix has the six zeros of both ranks").toMatch(/^\W*0\W+6\b/m);
    expect(readdirSync(out).sort()).toEqual(["model.safetensors", "version_0"]);
  });
}
