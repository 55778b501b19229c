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
import { loadTable, withFlags } from "../src/table-file.ts";
import { train } from "../src/train.ts";

await init({ device: "cpu", threads: 1 });
const folder = mkdtempSync(join(tmpdir(), "kindling-tabular-"));
afterAll(() => rmSync(folder, { recursive: true }));
const log = vi.spyOn(console, "log").mockImplementation(() => {});
const notices = vi.spyOn(console, "error").mockImplementation(() => {});

const tableOf = (lines: string[]) => data.loadCsv(new Blob([lines.join("\n")]));
const options = { task: undefined, ignore: [], category: [], number: [], missing: [], epochs: 30 };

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

test("a model that is replaced is kept beside the new one", async () => {
  const [path, fixture] = [join(folder, "kept.safetensors"), new URL("fixtures/version-1/", import.meta.url)];
  const [first, second] = ["price", "grade"].map((name) => fileURLToPath(new URL(`${name}.safetensors`, fixture)));
  writeFileSync(path, readFileSync(first));
  await saveModel(path, await loadModel(second));
  const [, earlier] = /kept as (.*kept-.*\.safetensors)$/.exec(log.mock.lastCall?.[0]) ?? [];
  expect(readFileSync(earlier)).toEqual(readFileSync(first));
  expect((await loadModel(path)).schema).toEqual((await loadModel(second)).schema);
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
  expect(schema.features).toMatchObject([{ column: "doors", categories: expect.arrayContaining(["2", "4", "5more"]) }]);
});

test("a cell that is no number, another kind of file and a newer format are refused", async () => {
  const dirty = await tableOf(["x,y", ...Array.from({ length: 30 }, (_, i) => `${i === 3 ? "about 3" : i},${i}`)]);
  await expect(train(dirty, { ...options, target: "y" })).rejects.toThrow(
    'row 5, column "x": "about 3" is not a number',
  );
  const path = join(folder, "other");
  await io.saveSafetensors(path, {});
  await expect(loadModel(path)).rejects.toThrow("is not a model that this program saved");
  await io.saveSafetensors(path, {}, { metadata: { format: "kindling-tabular", version: "3" } });
  await expect(loadModel(path)).rejects.toThrow("has format version 3");
});

test.each(["price", "grade"])("a %s model of format version 1 predicts what it did when it was saved", async (name) => {
  const path = (file: string) => fileURLToPath(new URL(`fixtures/version-1/${file}`, import.meta.url));
  const predicted = await predict(await loadModel(path(`${name}.safetensors`)), await data.loadCsv(path("houses.csv")));
  // Processors that round differently may change the last digit written.
  const near = (cell: string) => (/^[\d.]+$/.test(cell) ? expect.closeTo(+cell, name === "price" ? 0.5 : 3.5) : cell);
  const cells = predicted.split(/[,\n]/).map((cell) => (/^[\d.]+$/.test(cell) ? Number(cell) : cell));
  expect(cells).toEqual(
    readFileSync(path(`${name}.csv`), "utf8")
      .split(/[,\n]/)
      .map(near),
  );
});

test.each<[string, (i: number) => string, string]>([
  ["share", (i) => `${i}.5%`, "numbers"],
  ["price", (i) => (i % 9 === 4 ? "-" : `$1,${200 + i}.50`), 'numbers; no value is written ["-"]'],
  ["sold", (i) => `${1 + (i % 28)}.3.2024`, "dates, as the time, the season, the weekday"],
  ["year", (i) => `${1960 + i}-01-01`, "dates, as the time, the weekday"],
  ["unclear", (i) => `${1 + (i % 12)}/3/2024`, "left out, as its dates cannot be read"],
  ["ticket", (i) => `${i % 4 ? "" : "PC "}${41_000 + i}`, "left out, as it holds codes"],
  ["PassengerId", (i) => `${i}`, "left out, as it holds codes"],
  ["place", (i) => ["02134", "10001"][i % 2], "2 categories"],
  ["children", (i) => ["0", "1", "3+"][i % 3], "3 categories"],
  ["damage", (i) => ["None", "minor", "NA"][i % 3], "3 categories"],
  ["paid", (i) => `${i}`, "numbers"],
  ["country", () => "Peru", "left out, as it holds only one value"],
])("it says what becomes of a column such as %s", async (name, cell, told) => {
  const table = await tableOf([`${name};x;y`, ...Array.from({ length: 60 }, (_, i) => `${cell(i)};${i % 7};${i % 2}`)]);
  await train(table, { ...options, target: "y", epochs: 1 });
  expect(log).toHaveBeenCalledWith(expect.stringContaining(`  "${name}": ${told}`));
});

test("it learns from dates in JSON Lines, and predicts with the order and the markers of training", async () => {
  const days = Array.from({ length: 300 }, (_, i) => new Date(Date.UTC(2024, 0, 1 + i)));
  const records = days.map((day, i) => ({
    day: day.toLocaleDateString("en-GB", { timeZone: "UTC" }),
    wind: i % 10 ? i % 3 : "calm",
    open: day.getUTCDay() % 6 !== 0,
  }));
  const path = join(folder, "days.jsonl");
  writeFileSync(path, records.map((record) => JSON.stringify(record)).join("\n"));
  manualSeed(0);
  const table = await loadTable(path, { missing: ["calm"] });
  await saveModel(`${path}.model`, await train(table, { ...options, target: "open", missing: ["calm"] }));
  const fresh = await tableOf(["day,wind", "03/02/2024,calm", "06/02/2024,1"]);
  expect(await predict(await loadModel(`${path}.model`), fresh)).toMatch(/\n2,false,.*\n3,true,/);
});

test.each<[string, (i: number) => string, RegExp]>([
  ["a word among numbers", (i) => `${i === 9 ? "few" : i};${i}`, /--missing.*--ignore "x".*--category "x"/s],
  ["a word in the target", (i) => `${i};${i === 9 ? "few" : i}`, /--missing.*--task classify/s],
  ["unclear decimals", (i) => `1.${200 + i};${i}`, /--decimal/],
  ["a short row", (i) => (i === 9 ? "1" : `${i};${i}`), /--uneven-rows/],
  ["nothing to learn from", (i) => `0${1000 + i};${i}`, /--number/],
])("the error for %s names the flags that get past it", async (_, row, flags) => {
  const table = tableOf(["x;y", ...Array.from({ length: 30 }, (_, i) => row(i))]);
  const error = await table.then((rows) => train(rows, { ...options, target: "y" })).catch((error) => error);
  expect(withFlags(error.message)).toMatch(flags);
});

test("the command beats the baseline on its default table, and predicts", async () => {
  const cwd = fileURLToPath(new URL("..", import.meta.url));
  const node = ["--import=tsx", "--conditions=@kindling/source", "src/main.ts", "--device=cpu", `--model=${folder}/m`];
  const run = (...args: string[]) => promisify(execFile)(process.execPath, [...node, ...args], { cwd });
  const [, model, baseline] = /accuracy +(\S+) +(\S+)/.exec((await run("--epochs=5")).stdout) ?? [];
  expect(Number(model)).toBeGreaterThan(Number(baseline) + 0.15);

  const [input, output] = [join(folder, "days.csv"), join(folder, "out.csv")];
  writeFileSync(input, "date,precipitation,temp_max,temp_min,wind\n2015-11-09,20,10,6,5\n2015-07-20,0,30,15,2\n");
  await run("predict", input, "--out", output);
  expect(readFileSync(output, "utf8")).toMatch(/^row,weather,probability\n2,rain,[\d.]+\n3,sun,[\d.]+\n$/);
  await expect(run("predict", input, "--out", input)).rejects.toThrow("must be different files");
});
