import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { csvOf, fileOf, ROWS, scratch, tinyModel } from "./tiny.ts";

const BIN = fileURLToPath(new URL("../../bin/kindling.js", import.meta.url));
const kindling = (...args: string[]) => spawnSync(process.execPath, [BIN, ...args], { encoding: "utf8" });

test("a killed run resumes to the same model, which predicts", async () => {
  const [data, whole, killed] = [fileOf("rows.csv", csvOf(ROWS)), scratch(), scratch()];
  const args = [
    "finetune",
    "--model",
    tinyModel("llama", { attention_dropout: 0.1 }),
    "--data",
    data,
    "--epochs",
    "15",
    "--lr",
    "0.01",
    "--json",
    "--out",
  ];
  const report = JSON.parse(kindling(...args, whole).stdout);
  expect(report).toMatchObject({ metric: "accuracy", after: 1 });

  const child = spawn(process.execPath, [BIN, ...args, killed], { stdio: "ignore" });
  await vi.waitUntil(() => existsSync(join(killed, "kindling-training/last.ckpt")), { timeout: 60_000, interval: 2 });
  child.kill("SIGKILL");
  await once(child, "exit");
  const resumed = kindling(...args, killed);
  expect(resumed.stderr).toMatch(/Resuming the run/);
  expect(resumed.stderr).not.toMatch(/Epoch 1\//);
  expect(JSON.parse(resumed.stdout)).toEqual(report);
  expect(readFileSync(join(killed, "model.safetensors")).equals(readFileSync(join(whole, "model.safetensors")))).toBe(
    true,
  );
  expect(kindling(...args, killed)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("already holds a model"),
  });

  const lines = kindling("predict", killed, data, "--json").stdout.trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual(
    ROWS.map(({ label }) => ({ label, score: expect.any(Number), row: expect.any(Number) })),
  );
  expect(kindling("predict", killed, data).stdout).toMatch(/^label,score,row\r?\nfruit,0\.\d+,\d\r?\nanimal,/);
});

test("generate prints what follows, and embed a vector for each row", () => {
  expect(kindling("generate", tinyModel("gpt2"), "--prompt", "cat", "--max-new-tokens", "3").stdout).toMatch(
    /^( \S+){1,3}\n$/,
  );
  const { stdout } = kindling("embed", tinyModel("bert"), fileOf("a.txt", "cat"), "--json");
  expect(JSON.parse(stdout).embedding.length).toBe(8);
});

test("messages name flags, and the flags that they name work", () => {
  expect(kindling("finetune", "--data", "x").stderr).toContain("finetune needs --model and --out");
  expect(kindling("finetune", "--help").stdout).toContain("--max-length N");
  const data = fileOf("rows.csv", Buffer.from(`${csvOf(ROWS)}\ncafé,fruit`, "latin1"));
  const args = ["finetune", "--model", tinyModel("bert"), "--data", data, "--out", scratch(), "--epochs", "1"];
  expect(kindling(...args).stderr).toContain("give --encoding, such as");
  expect(kindling(...args, "--encoding", "windows-1252").stdout).toMatch(
    /accuracy on 9 examples: .*% before, .*% after/,
  );
});
