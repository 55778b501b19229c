import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type CsvOptions, DataLoader, fromArrays, loadCsv } from "../../src/index.ts";
import { drain, folderWith } from "../helpers.ts";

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
  ["spaces after quotes", SEMICOLONS.replace(/[^;\n]+/g, '"$&" ')],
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
  ["a title directly above the header", `Weights,,\n${CLEAN}`],
  ["more comments than rows", `${"# a note, with, commas\n# another\n# a third\n".repeat(3)}${CLEAN}`],
  ["a blank line after every line", CLEAN.replaceAll("\n", "\r\r\n")],
  [
    "columns lined up with spaces",
    'name     size  weight\nRé       1200  3.25\n"C, d"\t -7    1500.5 \n  Eve    15    0.125',
  ],
  ["rows of other lengths", `${CLEAN}a,1\nb,1,2,3\n`, { unevenRows: "skip" }],
  ["a long preamble", `a,b,c\n${CLEAN}`, { headerRow: 2 }],
])("a file with %s loads like the clean one", async (_, text, options) => {
  expect(await contents(text, options)).toEqual(EXPECTED);
});

test.each([
  [CLEAN.replace("3.25", ""), 'row 2, column "weight": the value is missing ("")'],
  [`Title\n\n${CLEAN.replace("0.125", "NaN")}`, 'row 6, column "weight": the value is missing ("NaN")'],
  [CLEAN.replace("-7", "#DIV/0!"), 'row 3, column "size": "#DIV/0!" is not a number'],
  [CLEAN.replace("-7", "0x10"), '"0x10" is not a number'],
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
  [`${CLEAN}Gesamtergebnis,1208,1503.875\n`, 'row 5 starts with "Gesamtergebnis"'],
  [`${CLEAN}Total,1208,1503.875\nAverage,402,501\n`, "skipFooter option: 2 leaves it out"],
  [`${CLEAN}Total,1208,1503.875\nSource: census\n`, "set the skipFooter option to 2"],
  ["a,b;c\nd,e;f\n", 'could be separated by "," or by ";"'],
  ["name,size,weight\n", "it has no rows of data"],
  ["\n", "it is empty"],
  [CLEAN.replace('d"', 'd"x'), "row 3: text follows a closing quote"],
  ["size\n1,5\n2,25\n", '"1,5" under "size" could be one number or several'],
  ['{"a": 1, "b": 2}\n', "loadJsonLines"],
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

describe("what could be a title, a header or data is never guessed", () => {
  test.each([
    ["a survey's two rows", "Id,Fruit?,,,,Age\n,Apple,Pear,Plum,Fig,Response\n1,Apple,,,Fig,34\n2,,Pear,,,51\n"],
    ["two rows, with blank lines between all", "Id,Fruit?,,,\n\n,Apple,Pear,Plum,Fig\n\n1,a,b,c,d\n\n2,e,f,g,h\n"],
    ["names of groups", "Who,,,Size,,\na,b,c,d,e,f\nx,y,z,1,2,3\nx,y,z,4,5,6\n"],
    ["the only name of the first column", "Id,,,\n,a,b,c\n1,2,3,4\n5,6,7,8\n"],
    ["a header that names one column of text", "id,,\na,b,c\nd,e,f\n"],
    ["one column with bare commas", "name\nSmith, Jo\nDoe, Al\n"],
    ["bare commas in the second of two columns", "id,place\na,Oslo,Viken,Norway\nb,Lund,Skåne,Sweden\n"],
    ["a header that is one name short", "x,y\na,1,2\nb,3,4\n"],
    ["no header, and only text", "p,x,s\ne,x,y\np,b,s\n"],
    ["no header, and dates", "2024-01-01,rain\n2024-01-02,sun\n"],
    ["no header, and years", "a,1990,1995\nb,1991,1999\nc,1980,2001\n"],
    ["no header, and a tab among the spaces", '18.0  8  307.0\t"a b"\n15.0  8  350.0\t"c d"\n'],
  ])("%s", async (_, text) => {
    await expect(load(text)).rejects.toThrow(/headerRow option.*columns option/);
  });

  test.each<[string, string, string[], CsvOptions?]>([
    ["years", "country,1990,1991\na,1.5,2\nb,3,4\n", ["country", "1990", "1991"]],
    ["pandas' numbers", `,0,1,2\n${"7,0.5,1,2\n".repeat(5)}`, ["Unnamed: 0", "0", "1", "2"]],
    ["stray cells to the right", "v1,v2,,\na,b,,\nc,d,,\ne,f,g,\n", ["v1", "v2", "Unnamed: 2"]],
    ["a choice that is its column's name", "id,Apple\n1,Apple\n2,\n", ["id", "Apple"]],
    ["a first column named #", "#,name,hp\n1,a,45\n2,b,60\n", ["#", "name", "hp"]],
    ["no delimiter at its end, unlike the rows", "a,b\n1,2,\n3,4,\n", ["a", "b"]],
    ["repeats", "a,a,a.1,a\n1,2,3,4\n", ["a", "a.2", "a.1", "a.3"]],
    [
      "two rows",
      "Id,Fruit,,Age\n,Fig,Pear,\n1,a,b,3\n",
      ["Id", "Fruit Fig", "Fruit Pear", "Age"],
      { headerRow: [1, 2] },
    ],
  ])("a header with %s", async (_, text, names, options) => {
    expect((await load(text, options)).columns).toEqual(names);
  });

  test("units below the header, a footnote and a short row each name their option", async () => {
    await expect(column("x,y\ncm,kg\n1,2\n3,4\n")).rejects.toThrow("skipRows option");
    await expect(column("x,y\n1,2\n3,4\nSource: us,\n")).rejects.toThrow("skipFooter option");
    await expect(column("x,y\n1,2\n3\n5,6\n")).rejects.toThrow("unevenRows option");
    expect((await load("x,y\n1,2\n3\n5,6\n", { unevenRows: "fill" })).text("y")).toEqual(["2", "", "6"]);
  });

  test("in a single column, an empty cell in quotes is a row", async () => {
    expect((await load('x\n1\n""\n\n"a\n""\n"\n')).text("x")).toEqual(["1", "", 'a\n"']);
  });

  test("quotes may be text", async () => {
    const text = 'x\ty\n"a" b\t1\n"c\t2\n';
    await expect(load(text, { delimiter: "\t" })).rejects.toThrow("quotes option");
    expect((await load(text, { quotes: false })).text("x")).toEqual(['"a" b', '"c']);
  });

  test("that would swallow the rows between them are an error", async () => {
    const text = 'x\ty\n"So good\t1\nplain\t2\na screen of 15"\t3\nlast\t4\n';
    await expect(load(text)).rejects.toThrow("row 2 has a quoted cell over 3 lines, each of which could be a row");
    expect((await load(text, { quotes: false })).text("y")).toEqual(["1", "2", "3", "4"]);
    expect((await load(text, { quotes: true })).text("y")).toEqual(["3", "4"]);
    expect((await load('x\ty\n"one\n\ttwo"\t1\nb\t2\n')).text("x")).toEqual(["one\n\ttwo", "b"]);
  });
});

describe("spaces", () => {
  const cells = async (text: string, options?: CsvOptions) => {
    const table = await load(text, options);
    return table.columns.map((name) => table.text(name).join()).join(" | ");
  };

  test.each<[string, string, CsvOptions?]>([
    ["width height\n100 200\n50 20\n", "100,50 | 200,20"],
    ["width height\n100 200\n", "100 | 200", { delimiter: " " }],
    ["net amount\n100 200\n", "100 200", { delimiter: "," }],
    ["100 200\n", "100 | 200", { columns: ["a", "b"] }],
    [' 18.0   8\t"a b"\n  9.5  12\t"c"\n', "18.0,9.5 | 8,12 | a b,c", { columns: ["a", "b", "c"] }],
    ["a b c\n1  3\n4 5 6\n", "1,4 | ,5 | 3,6", { delimiter: " " }],
    ["width  height\n100    200\n", "100 | 200"],
    ["product name\nModel 3\nModel 5\n", "Model 3,Model 5"],
    ["full name\nAda King\nAl Turing\n", "Ada King,Al Turing"],
    ["date of birth\n3 Jan 2024\n4 May 2020\n", "3 Jan 2024,4 May 2020"],
  ])("%j is %s", async (text, expected, options) => {
    expect(await cells(text, options)).toBe(expected);
  });

  test.each(["width height\n100 200\n", "width height\n100 200\n300\n", "Sizes\n\nwidth height\n100 200\n300 400\n"])(
    "%j could be one column or two",
    async (text) => {
      await expect(load(text)).rejects.toThrow('"100 200" could be 2 numbers or one. Set the delimiter option');
    },
  );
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

test("windows-1252 is not Latin-1", async () => {
  const table = await loadCsv(Buffer.from("x\nO\x92Neil \x80 \x8a\x9f", "latin1"), { encoding: "windows-1252" });
  expect(table.text("x")).toEqual(["O’Neil € ŠŸ"]);
});

describe("size", () => {
  test.each(["utf-8", "utf-16le"] as const)("rows stay whole across the pieces of a long %s file", async (encoding) => {
    const notes = Array.from({ length: 30_000 }, (_, i) => (i === 9 ? `${"é\n".repeat(99_999)}.` : `€${i}\n"e\u0301,`));
    const lines = notes.map((note, i) => `${i}, "${note.replaceAll('"', '""')}"`);
    const table = await loadCsv(Buffer.from(`x,note\n${lines.join("\n")}`.replaceAll("\n", "\r\n"), encoding), {
      encoding,
    });
    expect(table.text("note").join()).toBe(notes.join().normalize());
    expect([table.numbers("x").at(-1), table.rowNumbers.at(-1)]).toEqual([29_999, 30_001]);
  });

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
