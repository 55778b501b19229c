import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { decode } from "fast-png";
import { data } from "kindling";
import { expect, onTestFinished, test } from "vitest";

const MAIN = fileURLToPath(new URL("../src/main.ts", import.meta.url));
const gan = (...args: string[]) =>
  promisify(execFile)(process.execPath, ["--import=tsx", "--conditions=@kindling/source", MAIN, ...args]);

test("each optimizer follows its own schedule, and the samples start to look like MNIST", async () => {
  const out = mkdtempSync(join(tmpdir(), "kindling-gan-"));
  onTestFinished(() => rmSync(out, { recursive: true }));
  const { stdout } = await gan("--device=cpu", "--epochs=2", "--batches=50", `--out=${out}`);

  const log = await data.loadCsv(join(out, "version_0/metrics.csv"));
  const rates = (name: string) => log.text(name).filter(Boolean).map(Number);
  expect(rates("generatorLr")).toEqual([expect.closeTo(5.5e-4, 4), expect.closeTo(1e-4, 5)]);
  expect(rates("discriminatorLr")).toEqual([1e-3, expect.closeTo(8e-4, 7)]);

  const png = decode(readFileSync(/^Samples: (.*)$/m.exec(stdout)?.[1] as string));
  expect([png.width, png.height, png.channels]).toEqual([280, 280, 1]);
  const inkInColumn = (column: number) =>
    Array.from(png.data).reduce((sum, ink, i) => sum + (i % 28 === column ? ink : 0), 0);
  expect(inkInColumn(14)).toBeGreaterThan(2 * inkInColumn(0));
});

test("--help lists the flags, and a bad one is named", async () => {
  expect((await gan("--help")).stdout).toContain("--epochs N");
  const stderr = 'gan: --epochs must be a whole number of 1 or more, not "0"\n';
  await expect(gan("--epochs=0")).rejects.toMatchObject({ code: 1, stderr });
});
