import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { canTestOn, useSoftwareAdapter } from "@kindling/adapters";
import * as tensor from "@kindling/tensor";
import * as trainer from "@kindling/trainer";
import { expect, test } from "vitest";
import * as kindling from "../src/index.ts";

function command(...args: string[]) {
  const main = fileURLToPath(new URL("../src/command/main.ts", import.meta.url));
  return spawnSync(process.execPath, ["--import=tsx", "--conditions=@kindling/source", main, ...args], {
    encoding: "utf8",
  });
}

test("no export of tensor or trainer is lost to a clash of names", () => {
  for (const [name, value] of [...Object.entries(tensor), ...Object.entries(trainer)]) {
    expect(Reflect.get(kindling, name), name).toBe(value);
  }
});

test("doctor reports on both devices", () => {
  const { status, stdout } = command("doctor");
  expect(stdout).toMatch(
    /cpu: .*\n {2}simd +on\n {2}fma +on\n {2}native +.*\n {2}bfloat16 +.*\n {2}threads +.*\n {2}self-test +passed\n\nwebgpu: /,
  );
  expect(stdout).toMatch(/init\(\) chooses (cpu|webgpu)/);
  expect(stdout).not.toContain("allowSoftware");
  expect(status).toBe(0);
});

test("an unknown command is an error", () => {
  expect(command("nurse")).toMatchObject({ status: 2, stderr: expect.stringContaining('unknown command "nurse"') });
});

test.runIf(canTestOn("swiftshader"))("one seed gives the same model on both devices, and modules move", async () => {
  useSoftwareAdapter("swiftshader");
  const layers = [];
  for (const device of ["webgpu", "cpu"] as const) {
    await kindling.init({ device });
    kindling.manualSeed(5);
    layers.push(new kindling.nn.Linear(7, 3));
  }
  expect(layers.map(({ weight }) => weight.device)).toEqual(["webgpu", "cpu"]);
  await layers[0].to("cpu");
  expect(layers[0].weight.dataSync()).toEqual(layers[1].weight.dataSync());
});
