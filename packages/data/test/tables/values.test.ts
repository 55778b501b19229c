import { tensor } from "@kindling/tensor";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type CsvOptions, formatCsv, loadCsv, loadJsonLines } from "../../src/index.ts";
import "../helpers.ts";

/** A table whose column `x` holds the cells that bars separate. */
const tableOf = (cells: string, options?: CsvOptions, delimiter = ",") => {
  const lines = ["x", ...cells.split("|")].map((cell, i) => `"${cell}"${delimiter}r${i}`);
  return loadCsv(new Blob([lines.join("\n")]), { headerRow: 1, ...options });
};

describe("numbers", () => {
  test.each<[string, number[], string?]>([
    ["12.3%|-5 %|0|100%", [0.123, -0.05, 0, 1]],
    ["12,5 %|7 %", [0.125, 0.07], ";"],
    ["$1,200.50|-$3|$-4|($5.25)|$ (6)| $ -   |7", [1200.5, -3, -4, -5.25, -6, 0, 7]],
    ["$1,200|$950", [1200, 950]],
    ["£12,000|£1,250", [12_000, 1250], "\t"],
    ["1.234,50 €|12 €|1 000,00 €", [1234.5, 12, 1000], ";"],
    ["R$ 1.200,00|R$ 3,50", [1200, 3.5], ";"],
    ["CHF 1'200.50|CHF 3", [1200.5, 3], ";"],
    ["Rs.500|Rs. 1,23,456", [500, 123_456]],
    ["7.5-|(7)|３．２５", [-7.5, -7, 3.25]],
  ])("%s", async (cells, expected, delimiter) => {
    const table = await tableOf(cells, {}, delimiter);
    expect([table.isNumeric("x"), ...table.numbers("x")]).toEqual([true, ...expected]);
  });

  test.each([
    ["$5|€5", '"€5" is not in the unit of "$5"'],
    ["5|5%", '"5%" is not in the unit of "5"'],
    ["1.200 €|950 €", "could be 1.2 or 1200"],
    ["100\n200", "is not a number"],
    ["1$2", "is not a number"],
    ["1|--2", "is not a number"],
    ["1|2|-", "missingValues option"],
    ["9007199254740992|9007199254740993", "too many digits"],
  ])("%s is refused", async (cells, message) => {
    const table = await tableOf(cells);
    expect(() => table.numbers("x")).toThrow(message);
  });

  test("every decimal is the double that JavaScript reads, with either mark", async () => {
    const digits = fc.tuple(fc.integer(), fc.nat(), fc.nat(10));
    const texts = fc.sample(digits, { seed: 1, numRuns: 2000 }).map(([a, b, size]) => `${a}.${`${b}`.slice(0, size)}`);
    for (const decimal of [".", ","] as const) {
      const table = await tableOf(texts.join("|").replaceAll(".", decimal), { decimal });
      expect([...table.numbers("x")]).toEqual(texts.map(Number));
    }
  });

  test("codes, addresses and dates are not numeric", async () => {
    for (const cell of ["PC 17599", "10.0.0.1", "31.01.2024", "555-1234"]) {
      expect((await tableOf(cell)).isNumeric("x")).toBe(false);
    }
  });

  test("the user names what is missing, for a file or for a column", async () => {
    const table = await tableOf("-|None|none|-999.0|4", { missingValues: ["-", "-999"] });
    expect([...table.numbers("x", { missing: 0, missingValues: ["None"] })]).toEqual([0, 0, 0, 0, 4]);
    expect(table.text("x", { missing: "" }).slice(0, 2)).toEqual(["", "None"]);
    expect(() => table.numbers("x", { missingValues: ["None"] })).toThrow('the value is missing ("-")');
  });
});

describe("a matrix", () => {
  test.each(["1700000000|1700000060|1800000000", "5|16777216|16777217", "2459000.51|2459000.92"])(
    "of float32 would lose the differences of %s",
    async (cells) => {
      const table = await tableOf(cells);
      expect(() => table.matrix(["x"])).toThrow('Set the dtype option to "float64"');
      expect(table.matrix(["x"], { dtype: "float64" }).data.join("|")).toBe(cells);
    },
  );

  test("of float32 may round values that stay apart", async () => {
    for (const cells of ["331002651|1439323776", "0.3|0.30000000000000004", "1700000060|1700000060"]) {
      expect((await tableOf(cells)).matrix(["x"]).data).toEqual(Float32Array.from(cells.split("|"), Number));
    }
  });

  test("becomes a tensor, exactly as int32", async () => {
    const matrix = (await tableOf("1700000000|1700000060")).matrix(["x"], { dtype: "int32" });
    expect(await tensor(matrix).toArray()).toEqual([[1_700_000_000], [1_700_000_060]]);
    await expect(tableOf("1.5").then((table) => table.matrix(["x"], { dtype: "int32" }))).rejects.toThrow("not fit");
  });
});

describe("dates", () => {
  const datesOf = async (cells: string, options?: CsvOptions) =>
    Array.from((await tableOf(cells, options)).dates("x"), (time) => new Date(time).toJSON());

  test.each([
    "2024-01-31|2024-02-03",
    "2024/1/31|2024/2/3",
    "2024年1月31日|2024年2月3日",
    "20240131|20240203",
    "31/01/2024|03/02/2024",
    "1/31/2024|2/3/2024",
    "1/31/24|2/3/24",
    "31.01.2024|3. 2. 2024",
    "31-Jan-24|3-Feb-24",
    "Jan 31, 2024|Saturday, February 3rd 2024",
    "31. Januar 2024|3 févr. 2024",
    "2024-01-31T01:30:00+01:30|Feb 3 2024 12:00 AM",
  ])("%s", async (cells) => {
    expect(await datesOf(cells)).toEqual(["2024-01-31T00:00:00.000Z", "2024-02-03T00:00:00.000Z"]);
  });

  test("times, months alone and short years", async () => {
    expect(await datesOf("2024-01-31 1:02:03.5 pm|2024-03|May 1999|25-Nov-63")).toEqual([
      "2024-01-31T13:02:03.500Z",
      "2024-03-01T00:00:00.000Z",
      "1999-05-01T00:00:00.000Z",
      "1963-11-25T00:00:00.000Z",
    ]);
  });

  test.each([
    ["01/02/2024|03/04/2024", '"01/02/2024" could be 2024-02-01 or 2024-01-02. Set the dateOrder option'],
    ["24-01-31|24-02-15", "dateOrder option"],
    ["31/01/2024|01/31/2024", "is not a date when the order is DMY"],
    ["2023-02-29", "is not a date"],
    ["2024-01-01 25:00", "is not a date"],
    ["45322", "is not a date"],
  ])("%s is refused", async (cells, message) => {
    await expect(datesOf(cells)).rejects.toThrow(message);
  });

  test("the option or another column settles the order", async () => {
    expect((await datesOf("01/02/2024", { dateOrder: "MDY" }))[0]).toContain("2024-01-02");
    const table = await loadCsv(new Blob(["from,to,note\n01/02/2024,31/03/2024,May\n"]));
    expect([table.dateOrder("from"), table.dates("from")[0]]).toEqual(["DMY", Date.UTC(2024, 1, 1)]);
    expect(table.columns.filter((name) => table.isDate(name))).toEqual(["from", "to"]);
  });
});

describe("JSON Lines", () => {
  const load = (text: string) => loadJsonLines(new Blob([text]));

  test("keys are columns, in any order, and values keep their digits", async () => {
    const lines = [
      '\uFEFF{"id": 12345678901234567891, "x": 1.234}',
      "",
      '{"tags": ["a"], "x": NaN, "id": "NaN 1"}',
      "{}",
    ];
    const table = await load(lines.join("\r\n"));
    expect([table.columns, table.rowNumbers]).toEqual([
      ["id", "x", "tags"],
      [1, 3, 4],
    ]);
    expect([table.text("id"), table.text("tags")]).toEqual([
      ["12345678901234567891", "NaN 1", ""],
      ["", '["a"]', ""],
    ]);
    expect([...table.numbers("x", { missing: 0 })]).toEqual([1.234, 0, 0]);
  });

  test.each(['{"a": 1}\n{"a": ', '{"a": 1}\n[1]'])("%j is refused by its line", async (text) => {
    await expect(load(text)).rejects.toThrow(/row 2 is (not valid JSON|\[1\], not an object)/);
  });

  test("an array of objects is the same table", async () => {
    expect((await load('[\n  {\n "a": 1\n },\n {"a": 2}, {"a": 3}]')).text("a")).toEqual(["1", "2", "3"]);
  });
});

describe("writing CSV", () => {
  test("a formula stays text, and a number a number", () => {
    const rows = [
      ["=1+1", -1],
      [" @x", Number.NaN],
      ["a;+b", 2n],
      ["-3", null],
    ];
    expect(formatCsv(["-x", "y"], rows)).toBe(`"'-x",y\n"'=1+1",-1\n"' @x",\n"a;'+b",2\n-3,\n`);
    expect(() => formatCsv(["x", "y"], [[1]])).toThrow("rows[0] must be a list of 2 cells");
  });

  test("other text is read back as it was written", async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'ab ,;|\t\n"é') }).map((text) => `x${text}x`);
    const property = fc.asyncProperty(fc.array(fc.tuple(cell, cell), { minLength: 1 }), async (rows) => {
      const table = await loadCsv(new Blob([formatCsv(["p", "q"], rows)]));
      expect(table.text("p").map((p, i) => [p, table.text("q")[i]])).toEqual(rows);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
    expect((await loadCsv(new Blob([formatCsv(["x"], [[1], [null], [2]])]))).text("x")).toEqual(["1", "", "2"]);
  });
});

const csv = (text: string, options?: object) => loadCsv(new Blob([text]), options);

test.each([
  ["price;litres\n€1,859;40,5\n€1,799;32,25\n", [1.859, 1.799]],
  ['price,other\n1.234,"1.234,50"\n12.345,"2,25"\n', [1234, 12_345]],
])("habit does not overrule the decimal comma of another column: %j", async (text, values) => {
  const table = await csv(text);
  expect(() => table.numbers("price")).toThrow("Set the decimal option");
  expect([...(await csv(text, { decimal: "," })).numbers("price")]).toEqual(values);
});

test("JSON's own numbers neither follow the decimal mark of its text nor settle it", async () => {
  const load = (a: number, options?: object) => loadJsonLines(new Blob([`{"a":${a},"b":"1,859"}`]), options);
  expect([...(await load(1.234, { decimal: "," })).matrix(["a", "b"], { dtype: "float64" }).data]).toEqual([
    1.234, 1.859,
  ]);
  const table = await load(1.5);
  expect(() => table.numbers("b")).toThrow("Set the decimal option");
});

test("a marker with a decimal comma stands for its value however that is written", async () => {
  const table = await csv("c;v\n-999,0;1\n2,5;2\n-999,00;2\n", { missingValues: ["-999,0"] });
  expect([...table.numbers("c", { missing: 0 })]).toEqual([0, 2.5, 0]);
});

test.each(["12/31", "01/01"])("short years that start yearly dates on %s are not taken for days", async (day) => {
  const table = await csv(`d,v\n${[19, 20, 21, 22].map((year) => `${year}/${day},1\n`).join("")}`);
  expect(() => table.dates("d")).toThrow("Set the dateOrder option");
});

test("a marker is read with its column's decimal mark", async () => {
  const read = async (text, marker) => [...(await csv(text, { missingValues: [marker] })).numbers("a", { missing: 0 })];
  expect(await read("a,b\n1.5,2\n99.9,3\n", "99,9")).toEqual([1.5, 99.9]);
  expect(await read("a;b\n1,5;2\n9,9990;3\n", "9,999")).toEqual([1.5, 0]);
});

test("a JSON column with both numbers and text does not pass over the decimal option", async () => {
  const table = await loadJsonLines(new Blob(['{"x":1.5}\n{"x":"2,345"}']), { decimal: "," });
  expect(() => table.numbers("x")).toThrow('"1.5" is not a number');
});
