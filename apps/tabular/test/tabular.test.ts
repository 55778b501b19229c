import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { data, init, io, manualSeed } from "kindling";
import { afterAll, expect, test, vi } from "vitest";
import { encoder, fitNumbers } from "../src/features.ts";
import { loadModel, saveModel } from "../src/model-file.ts";
import { predict } from "../src/predict.ts";
import { train } from "../src/train.ts";

await init({ device: "cpu", threads: 1 });
const folder = mkdtempSync(join(tmpdir(), "kindling-tabular-"));
afterAll(() => rmSync(folder, { recursive: true }));
const log = vi.spyOn(console, "log").mockImplementation(() => {});
const notices = vi.spyOn(console, "error").mockImplementation(() => {});

const tableOf = (lines: string[]) => data.loadCsv(new Blob([lines.join("\n")]));
const options = { task: undefined, ignore: [], category: [], epochs: 30 };

/** The price is a billion, plus the area, plus 50 in town. The grade follows from the place and the area. */
const houses = await tableOf([
  "name;area;place;price;grade",
  ...Array.from({ length: 300 }, (_, i) => {
    const [area, inTown] = [(i * 37) % 100, i % 3 === 0];
    const grade = inTown ? "=1+1" : area < 50 ? "007" : "-1";
    const place = inTown ? "town" : i % 2 ? "Country" : "country";
    return `house ${i};${i === 6 ? "NA" : `${area},5`};${place};${i === 9 ? "" : 1e9 + area + (inTown ? 50 : 0)};${grade}`;
  }),
]);
const fresh = await tableOf(["New houses", "PLACE,Area", "Town,20.5", "", "country,10.5", "country,90.5"]);

async function trainAndPredict(target: string, ignored: string) {
  manualSeed(0);
  const path = join(folder, target);
  await saveModel(path, await train(houses, { ...options, target, ignore: [ignored] }));
  const lines = (await predict(await loadModel(path), fresh)).trim().split("\n");
  return lines.map((line) => line.split(","));
}

test("it regresses in the target's units, through a saved model, on columns in another order", async () => {
  const [header, ...rows] = await trainAndPredict("price", "grade");
  expect([header, rows.map(([row]) => row)]).toEqual([
    ["row", "price"],
    ["3", "5", "6"],
  ]);
  for (const [i, price] of [70, 10, 90].entries()) expect(Math.abs(Number(rows[i][1]) - 1e9 - price)).toBeLessThan(8);
  expect(notices).toHaveBeenCalledWith("Leaving out 1 rows without a target");
  expect(log).toHaveBeenCalledWith(expect.stringContaining('"name": left out'));
  expect(log).toHaveBeenCalledWith('  "place": 2 categories');
  expect(log).toHaveBeenCalledWith(expect.stringMatching(/^R² +0\.9\d+ +-0\./));
});

test("it classifies, and a class stays text in the predictions", async () => {
  const rows = await trainAndPredict("grade", "price");
  expect(rows.map(([, grade]) => grade)).toEqual(["grade", `"'=1+1"`, "007", "-1"]);
});

test("scaling comes from the training rows, and a missing number is flagged only if they had one", async () => {
  const table = await tableOf(["x", "1", "5", "NA", "7"]);
  const inputs = (rows: number[]) => [2, 3].map(encoder(table, [fitNumbers(table, "x", rows)])).join(" ");
  expect([inputs([0, 1]), inputs([0, 1, 2])]).toEqual(["0,0 2,0", "0,1 2,0"]);
});

test("numbers can be read as codes", async () => {
  const cars = await tableOf([
    "doors,y",
    ...Array.from({ length: 30 }, (_, i) => `${["2", "4", "5more"][i % 3]},${i}`),
  ]);
  const { schema } = await train(cars, { ...options, target: "y", category: ["Doors"], epochs: 1 });
  expect(schema.features).toEqual([{ column: "doors", categories: expect.arrayContaining(["2", "4", "5more"]) }]);
});

test("a cell that is no number, another kind of file and a newer format are refused", async () => {
  const dirty = await tableOf(["x,y", ...Array.from({ length: 30 }, (_, i) => `${i === 3 ? "about 3" : i},${i}`)]);
  await expect(train(dirty, { ...options, target: "y" })).rejects.toThrow(
    'row 5, column "x": "about 3" is not a number',
  );
  const path = join(folder, "other");
  await io.saveSafetensors(path, {});
  await expect(loadModel(path)).rejects.toThrow("is not a model that this program saved");
  await io.saveSafetensors(path, {}, { metadata: { format: "kindling-tabular", version: "2" } });
  await expect(loadModel(path)).rejects.toThrow("has format version 2");
});

test("the command beats the baseline on its default table, and predicts", async () => {
  const cwd = fileURLToPath(new URL("..", import.meta.url));
  const node = ["--import=tsx", "--conditions=@kindling/source", "src/main.ts", "--device=cpu", `--model=${folder}/m`];
  const run = (...args: string[]) => promisify(execFile)(process.execPath, [...node, ...args], { cwd });
  const [, model, baseline] = /accuracy +(\S+) +(\S+)/.exec((await run("--epochs=5")).stdout) ?? [];
  expect(Number(model)).toBeGreaterThan(Number(baseline) + 0.15);

  const [input, output] = [join(folder, "days.csv"), join(folder, "out.csv")];
  writeFileSync(input, "precipitation,temp_max,temp_min,wind\n20,10,6,5\n0,30,15,2\n");
  await run("predict", input, "--out", output);
  expect(readFileSync(output, "utf8")).toMatch(/^row,weather,probability\n2,rain,[\d.]+\n3,sun,[\d.]+\n$/);
  await expect(run("predict", input, "--out", input)).rejects.toThrow("must be different files");
});
