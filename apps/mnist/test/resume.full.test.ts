import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { init, loadCheckpoint } from "kindling";
import { expect, test } from "vitest";
import { scratch, start, writeDataset } from "./support.ts";

test("after a kill, --resume ends with the weights and the log of an uninterrupted run", async () => {
  const flags = ["--data", writeDataset("stripes", 600, 20), "--batch-size=4", "--epochs=2"];
  const [whole, killed] = [join(scratch, "whole"), join(scratch, "killed")];
  expect((await start(...flags, "--out", whole).ended).code).toBe(0);

  const { child, ended } = start(...flags, "--out", killed);
  const last = join(killed, "version_0/checkpoints/last.ckpt");
  while (!existsSync(last) && child.exitCode === null) await setTimeout(5);
  child.kill("SIGKILL");
  await ended;
  await init({ device: "cpu" });
  expect((await loadCheckpoint(last)).globalStep).toBeLessThan(300);

  const refused = await start(...flags, "--out", killed, "--resume", "--epochs=3").ended;
  expect(refused.stderr).toContain("resume it with its own --epochs 2 --batch-size 4 --seed 0");
  expect((await start(...flags, "--out", killed, "--resume").ended).code).toBe(0);
  for (const file of ["model.safetensors", "version_0/metrics.csv"]) {
    expect(readFileSync(join(killed, file)).equals(readFileSync(join(whole, file))), file).toBe(true);
  }
});
