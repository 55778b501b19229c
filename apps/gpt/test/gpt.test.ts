import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { compile, init, manualSeed, noGrad, type Tensor, tensor } from "kindling";
import { afterAll, expect, test, vi } from "vitest";
import { parseFlags } from "../src/flags.ts";
import { Gpt } from "../src/gpt.ts";
import { sample } from "../src/sample.ts";
import { readText, Vocabulary } from "../src/text.ts";

await init({ device: "cpu" });
const scratch = mkdtempSync(join(tmpdir(), "kindling-gpt-"));
afterAll(() => rmSync(scratch, { recursive: true }));

function file(name: string, content: string | Buffer) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

function gpt(...args: string[]) {
  const main = fileURLToPath(new URL("../src/main.ts", import.meta.url));
  const node = ["--import=tsx", "--conditions=@kindling/source", main, "--device=cpu", `--out=${scratch}`];
  return spawnSync(process.execPath, [...node, ...args], { encoding: "utf8" });
}

const ints = (values: number[]) => tensor(values, { dtype: "int32" });
const uncached = (model: Gpt, ids: number[]) => noGrad(() => model.forward(ints(ids).unsqueeze(0)).squeeze(0));

test("it learns a text, resumes, keeps the model that it replaces, and samples from the saved model", () => {
  const line = "the whale 🐋 dives\n";
  const text = file("whale.txt", `\uFEFF${line.replace("\n", "\r\n").repeat(40)}`);
  const small = ["--layers=1", "--width=32", "--context=8", "--prompt=the ", "--length=32", "--temperature=0"];
  expect(gpt(text, ...small, "--steps=20").status).toBe(0);
  const first = readFileSync(join(scratch, "model.safetensors"));

  const other = gpt(file("other.txt", line.repeat(41)), ...small, "--resume");
  expect([other.status, other.stderr]).toEqual([1, expect.stringContaining("it was trained on another text")]);

  const { stdout, stderr } = gpt(text, ...small, "--steps=100", "--resume");
  expect(stderr).toMatch(/Epoch 1\S* +100\//);
  expect(stdout).toContain(line.repeat(2));
  const [, earlier] = /--sample --out (.*)/.exec(stdout) ?? [];
  expect(readFileSync(join(earlier, "model.safetensors")).equals(first)).toBe(true);
  const log = readFileSync(join(scratch, "version_0/metrics.csv"), "utf8");
  expect(log).toMatch(/^0,99,/m);

  const refused = gpt("--sample", "--prompt=the 🦑");
  expect(refused.stderr).toBe('gpt: the prompt has "🦑" (U+1F991), which is not in the training text\n');
});

test("cached and uncached logits agree, and one plan serves every position", async () => {
  manualSeed(1);
  const ids = Array.from({ length: 32 }, (_, i) => (i * i) % 11);
  const model = new Gpt(11, { layers: 2, width: 16, context: ids.length });
  const expected = (await uncached(model, ids).toArray()) as number[][];
  const cache = model.newCache();
  const step = compile((id: Tensor, position: Tensor) => noGrad(() => model.step(id, position, cache)));
  // `compile` warns of a function that needs a new plan 24 times in a row.
  const warn = vi.spyOn(console, "warn");
  for (const [position, id] of ids.entries()) {
    const logits = await step(ints([id]), ints([position])).toArray();
    expect(logits).toEqual(expected[position].map((value) => expect.closeTo(value, 4)));
  }
  expect(warn).not.toHaveBeenCalled();
});

test("sampling past the context goes on from the newest half of it", async () => {
  manualSeed(2);
  const model = new Gpt(11, { layers: 1, width: 16, context: 4 });
  const sampled = sample(model, [9, 9, 1, 2, 3, 4], 0);
  let seen = [1, 2, 3, 4];
  for (let i = 0; i < 8; i++) {
    const next = await uncached(model, seen).select(0, -1).argmax().item();
    expect((await sampled.next()).value).toBe(next);
    seen = [...seen, next].slice(seen.length === 4 ? -2 : 0);
  }
});

test("a text reads the same however it was saved", () => {
  const text = "café 🐋\nend\n";
  for (const saved of [
    `\uFEFF${text}`,
    text.replaceAll("\n", "\r\n"),
    text.replaceAll("\n", "\r"),
    text.normalize("NFD"),
  ]) {
    expect(readText(file("saved.txt", saved))).toBe(text);
  }
  expect(Array.from(new Vocabulary("b🐋a").encode("🐋ab"))).toEqual([2, 0, 1]);
});

test.each([
  ["latin1.txt", Buffer.from("café", "latin1"), "is not UTF-8"],
  ["utf16.txt", Buffer.from("whale", "utf16le"), "has NUL bytes"],
  ["blank.txt", "\uFEFF\r\n", "is empty"],
])("%s is refused", (name, content, message) => {
  expect(() => readText(file(name, content))).toThrow(`${name} ${message}`);
});

test("a short text gets a one-line error, and --help the usage", () => {
  const short = file("short.txt", "Call me Ishmael.");
  expect(gpt(short).stderr).toBe(`gpt: ${short} has 16 characters, but --context 64 needs 650\n`);
  expect(gpt("--help").stdout).toContain("Usage: pnpm gpt");
});

test("the default text is Moby-Dick, and bad flags are named", () => {
  expect(readText(parseFlags([]).file)).toContain("Call me Ishmael.");
  for (const flag of ["--width=30", "--steps=0", "--temperature=hot", "--prompt="]) {
    expect(() => parseFlags([flag])).toThrow(flag.split("=")[0]);
  }
});
