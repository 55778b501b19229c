import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { COMMANDS, canTestIn } from "@kindling/adapters/runtimes";
import { init, loadCheckpoint } from "kindling";
import { expect, test } from "vitest";
import { scratch, startIn, writeDataset } from "./support.ts";

const flags = ["--data", writeDataset("stripes", 600, 20), "--batch-size=4", "--epochs=2", "--json"];
const { info } = await init({ device: "cpu" });
/** Such as ", with avx512". */
const tier = /, with \w+$/.exec(info.description)?.[0] ?? "";

for (const runtime of ["bun", "deno"] as const) {
  test.runIf(canTestIn(runtime))(`${runtime} trains as Node does, owns its folder, stops and resumes`, async () => {
    const [whole, stopped] = ["whole", "stopped"].map((name) => join(scratch, runtime, name));
    const start = (out: string, ...more: string[]) => startIn(COMMANDS[runtime], ...flags, "--out", out, ...more);
    const { code, stdout, stderr } = await start(whole).ended;
    expect(code, stderr).toBe(0);
    expect(stderr).not.toContain("Warning");
    expect(stdout).toContain(`${tier}, ${info.threads} threads`);
    expect(JSON.parse(stdout.trim().split("\n").at(-1))).toMatchObject({ accuracy: 1, device: "cpu" });

    const { child, ended } = start(stopped);
    const last = join(stopped, "version_0/checkpoints/last.ckpt");
    while (!existsSync(last) && child.exitCode === null) await setTimeout(5);
    child.kill("SIGSTOP");
    const second = await start(stopped, "--resume").ended;
    child.kill("SIGINT");
    child.kill("SIGCONT");
    expect([second.code, second.stderr]).toEqual([1, expect.stringContaining("another run is writing")]);
    expect((await ended).code).toBe(130);
    expect((await loadCheckpoint(last)).globalStep).toBeLessThan(300);

    expect((await start(stopped, "--resume").ended).code).toBe(0);
    for (const file of ["model.safetensors", "version_0/metrics.csv"]) {
      expect(readFileSync(join(stopped, file)).equals(readFileSync(join(whole, file))), file).toBe(true);
    }
  });
}
