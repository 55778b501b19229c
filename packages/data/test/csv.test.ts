import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type CsvOptions, DataLoader, fromArrays, loadCsv } from "../src/index.ts";
import { drain, folderWith } from "./helpers.ts";

const CLEAN = 'name,size,weight\nRé,1200,3.25\n"C, d",-7,1500.5\nEve,15,0.125\n';
const EXPECTED = { name: ["Ré", "C, d", "Eve"], size: [1200, -7, 15], weight: [3.25, 1500.5, 0.125] };
const SEMICOLONS = "name;size;weight\nRé;1200;3,25\nC, d;-7;1500,5\nEve;15;0,125\n";

const load = (text: string, options?: CsvOptions) => loadCsv(new TextEncoder().encode(text), options);
const column = async (text: string, options?: CsvOptions) => [...(await load(text, options)).numbers("x")];

async function contents(text: string, options?: CsvOptions) {
  const table = await load(text, options);
  return { name: table.text("name"), size: [...table.numbers("size")], weight: [...table.numbers("weight")] };
}

test.each<[string, string, CsvOptions?]>([
  ["nothing special", CLEAN],
  ["a BOM and CRLF", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["mixed line ends", CLEAN.replace("\n", "\r").replace("\n", "\r\n").trimEnd()],
  ["semicolons and decimal commas", SEMICOLONS],
  ["thousands points", SEMICOLONS.replace("1200", "1.200").replace("1500", "1.500")],
  ["thousands spaces", SEMICOLONS.replace("1200", "1\u00a0200").replace("1500", "1\u202f500")],
  ["thousands commas", CLEAN.replace("1200", '"1,200"').replace("1500.5", '"1,500.5"')],
  ["tabs", SEMICOLONS.replaceAll(";", "\t")],
  ["Excel's sep line", `sep=;\n${SEMICOLONS}`],
  ["every cell quoted", SEMICOLONS.replace(/[^;\n]+/g, '"$&"').replaceAll(";", ",")],
  ["spaces before quotes", SEMICOLONS.replace(/[^;\n]+/g, '"$&"').replaceAll(";", ", ")],
  ["blank rows", `\n${CLEAN.replace("\n", "\n\n  \n,,\n")},,\n\n`],
  ["a title", `Weights, spring\n\n${CLEAN}`],
  ["a title padded with delimiters", `Weights;;\nExported 2024;;\n;;\n${SEMICOLONS}`],
  ["empty columns around it", CLEAN.replace(/^.+$/gm, ",$&,")],
  ["stray spaces and capitals", SEMICOLONS.replace("name;size", " NAME ;Size").replace("Eve;15", " Eve ; 15 ")],
  ["decomposed accents", CLEAN.normalize("NFD")],
  ["exponents and a typographic minus", CLEAN.replace("1200", "1.2E+03").replace("-7", "−7")],
  ["pandas' index", CLEAN.replace(/^(?=.)/gm, "0,").slice(1)],
  ["no header", CLEAN.slice(CLEAN.indexOf("\n")), { columns: ["name", "size", "weight"] }],
  ["units and totals", `${CLEAN.replace("\n", "\n,cm,kg\n")}Total,1,2\n`, { skipRows: 1, skipFooter: 1 }],
  ["a long preamble", `a,b,c\n${CLEAN}`, { headerRow: 2 }],
])("a file with %s loads like the clean one", async (_, text, options) => {
  expect(await contents(text, options)).toEqual(EXPECTED);
});

test.each([
  [CLEAN.replace("3.25", ""), 'row 2, column "weight": the value is missing ("")'],
  [`Title\n\n${CLEAN.replace("0.125", "NaN")}`, 'row 6, column "weight": the value is missing ("NaN")'],
  [CLEAN.replace("-7", "#DIV/0!"), 'row 3, column "size": "#DIV/0!" is not a number'],
  [CLEAN.replace("-7", "0x10"), '"0x10" is not a number'],
  [CLEAN.replace("-7", "(7)"), '"(7)" is not a number'],
  [CLEAN.replace("-7", "1e999"), '"1e999" is too large'],
  [CLEAN.replace("0.125", '"0,125"'), '"0,125" is not a number when the decimal mark is "."'],
  [CLEAN.replace('"C, d"', "C, d"), 'row 3 ("C"…) has 4 cells, not 3'],
  [CLEAN.replace("Eve,15,0.125", "Eve,1,500,"), "row 4"],
  [CLEAN.replace(",0.125", ""), 'row 4 ("Eve"…) has 2 cells, not 3'],
  [CLEAN.replace('d"', "d"), "row 3: a quote is never closed"],
  [CLEAN.replace("name,size,weight\n", ""), 'row 1 holds the number "1200", so it may be no header'],
  ["name,,weight\na,b,c\nd,e,f\n", "row 1 does not name every column"],
  [CLEAN.replace("size", "Name").replace("name", "NAME"), '2 columns are named "name"'],
  [CLEAN.replace("size", "sise"), 'no column "size", only "name", "sise", "weight"'],
  [`${CLEAN}Total,1208,1503.875\n`, 'row 5 starts with "Total"'],
  ["a,b;c\nd,e;f\n", 'could be separated by "," or by ";"'],
  ["name,size,weight\n", "it has no rows of data"],
  ["\n", "it is empty"],
])("%j is refused: %s", async (text, message) => {
  await expect(contents(text)).rejects.toThrow(message);
});

test("1.234 follows the file's other numbers, and is never guessed", async () => {
  expect(await column("x,y\n1.234,a\n")).toEqual([1.234]);
  expect(await column("x;y\n1.234;2,5\n")).toEqual([1234]);
  expect(await column("x;y\n1.234;2.5\n")).toEqual([1.234]);
  expect(await column("x;y\n1.234;a\n", { decimal: "," })).toEqual([1234]);
  await expect(column("x;y\n1.234;a\n")).rejects.toThrow('row 2, column "x": "1.234" could be 1.234 or 1234');
  await expect(column('x,y\n"1,234",a\n')).rejects.toThrow("could be 1234 or 1.234");
});

test("missing cells are filled only when asked, and text stays text", async () => {
  const table = await load('x,code\n1,007\n,NA\nn/a,"a ""b""\nc"\n');
  expect([...table.numbers("x", { missing: -1 })]).toEqual([1, -1, -1]);
  expect(table.text("code")).toEqual(["007", "NA", 'a "b"\nc']);
  expect(table.text("code", { missing: "" })[1]).toBe("");
  expect(() => table.numbers("code", { missing: 0 })).toThrow('row 4, column "code"');
  expect(table.columns.filter((name) => table.isNumeric(name))).toEqual(["x"]);
});

test("dates are text, and prices are numbers that cannot be read", async () => {
  const table = await load("iso;dotted;price;big\n2024-01-31;31.01.2024;$5;1.234.567\n");
  expect(table.columns.filter((name) => table.isNumeric(name))).toEqual(["price", "big"]);
  expect(() => table.numbers("price")).toThrow('"$5" is not a number');
});

test("a matrix feeds a loader", async () => {
  const table = await loadCsv(join(folderWith({ "a.csv": CLEAN }), "a.csv"));
  const loader = new DataLoader(fromArrays([table.matrix(["weight", "size"])]), { batchSize: 2 });
  expect((await drain<number[][]>(loader)).flat(3)).toEqual([3.25, 1200, 1500.5, -7, 0.125, 15]);
  await expect(load("x\n1e39\n").then((big) => big.matrix(["x"]))).rejects.toThrow("does not fit float32");
});

test("another encoding is an error until it is named", async () => {
  const file = new File([Buffer.from(CLEAN, "latin1")], "old.csv");
  await expect(loadCsv(file)).rejects.toThrow("old.csv: it is not text in utf-8");
  expect((await loadCsv(file, { encoding: "windows-1252" })).text("name")).toEqual(EXPECTED.name);
});

describe("size", () => {
  test("past a limit, a file is refused", async () => {
    await expect(load("\n".repeat(5_000_001))).rejects.toThrow("more than 5000000 rows");
    await expect(load("a,".repeat(70_000))).rejects.toThrow("more than 65536 columns");
  });

  test("a single column may mix quoted and bare cells", async () => {
    const table = await load(`x\n${'"a b"\nc\n'.repeat(50_000)}`);
    expect([table.length, ...table.text("x").slice(-2)]).toEqual([100_000, "a b", "c"]);
  });
});

test("any cells survive being quoted", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab ,;|\t\n"é=') }).map((text) => `x${text}x`);
  const rows = fc.array(fc.tuple(cell, cell), { minLength: 1 });
  const property = fc.asyncProperty(rows, fc.constantFrom(",", ";", "\t", ", "), async (cells, delimiter) => {
    const lines = [["p", "q"], ...cells].map((row) => row.map((x) => `"${x.replaceAll('"', '""')}"`).join(delimiter));
    const table = await load(lines.join("\r\n"));
    expect(table.text("p").map((p, i) => [p, table.text("q")[i]])).toEqual(cells);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a damaged file gives finite numbers or an error that names it", async () => {
  const edits = fc.array(fc.tuple(fc.nat(CLEAN.length), fc.constantFrom("", ...',;"\n\t .-e0x')), { maxLength: 4 });
  const property = fc.asyncProperty(edits, async (changes) => {
    const text = changes.reduce((sofar, [at, put]) => sofar.slice(0, at) + put + sofar.slice(at + 1), CLEAN);
    const result = await contents(text).catch((error: Error) => error);
    if (result instanceof Error) expect(result.message).toMatch(/^the CSV file: (row \d|it |its |\d columns)/);
    else expect([...result.size, ...result.weight].every(Number.isFinite)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});
