import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { createCpuBackend } from "@kindling/backend-cpu";
import { useBackend } from "@kindling/tensor";
import { expect, onTestFinished, test } from "vitest";
import { AutoModelForCausalLM } from "../src/index.ts";

useBackend(await createCpuBackend());

test("a model without safetensors loads from the shards that torch.save wrote", async () => {
  const original = `${import.meta.dirname}/architectures/fixtures/gpt2`;
  const folder = mkdtempSync(`${tmpdir()}/kindling-torch-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  copyFileSync(`${original}/config.json`, `${folder}/config.json`);
  const list = (...shards: string[]) =>
    writeFileSync(`${folder}/pytorch_model.bin.index.json`, JSON.stringify({ weight_map: { ...shards } }));
  const weightsOf = async (name: string) =>
    (await AutoModelForCausalLM.fromPretrained(name)).namedParameters().map(([key, each]) => [key, each.dataSync()]);

  // The io package's test/torch/record.py writes them.
  for (const name of ["part-0.bin", "part-1.bin"])
    copyFileSync(`${import.meta.dirname}/torch/${name}`, `${folder}/${name}`);
  list("part-0.bin", "part-1.bin");
  expect(await weightsOf(folder)).toEqual(await weightsOf(original));
  list("../part-0.bin");
  await expect(weightsOf(folder)).rejects.toThrow("in its own folder");
  copyFileSync(`${folder}/part-0.bin`, `${folder}/pytorch_model.bin`);
  await expect(weightsOf(folder)).rejects.toThrow("missing: ");
});
