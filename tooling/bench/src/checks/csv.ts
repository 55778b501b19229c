import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { median } from "../median.ts";
import type { Options } from "../options.ts";
import { python } from "../peers/pytorch.ts";
import type { Check, Finding } from "./finding.ts";

// Each program prints its milliseconds and the peak kilobytes of its process.
const KINDLING = `const { data } = await import("kindling");
const start = performance.now();
const table = await data.loadCsv(process.argv[1]);
table.matrix(table.columns.filter((name) => table.isNumeric(name)));
table.text("city");
console.log(JSON.stringify([performance.now() - start, process.resourceUsage().maxRSS]));`;

const PANDAS = `import pandas, resource, sys, time
start = time.perf_counter()
table = pandas.read_csv(sys.argv[1])
table.select_dtypes("number").to_numpy("float32")
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024 if sys.platform == "darwin" else 1)
print([1000 * (time.perf_counter() - start), peak])`;

export const csv: Check = {
  summary: "a million rows of CSV into a matrix, beside pandas if $PYTHON or python3 has it",
  async *run({ smoke }: Options): AsyncGenerator<Finding> {
    const readers = [["kindling", process.execPath, "--input-type=module", "--eval", KINDLING]];
    if (spawnSync(python(), ["-c", "import pandas"]).status === 0) readers.push(["pandas", python(), "-c", PANDAS]);
    else console.error(`Leaving out pandas, which ${python()} cannot import`);
    const folder = mkdtempSync(join(tmpdir(), "kindling-csv-"));
    try {
      const path = join(folder, "table.csv");
      writeTable(path, smoke ? 1 : 1000);
      yield { subject: "the file", value: statSync(path).size / 1e6, unit: "MB" };
      const cwd = fileURLToPath(new URL(".", import.meta.url));
      for (const [name, program, ...args] of readers) {
        const runs = Array.from({ length: smoke ? 1 : 3 }, (): number[] =>
          JSON.parse(execFileSync(program, [...args, path], { cwd, encoding: "utf8" })),
        );
        yield { subject: `${name}, time`, value: median(runs.map(([ms]) => ms)) / 1000, unit: "s" };
        yield { subject: `${name}, peak memory`, value: (median(runs.map(([, kb]) => kb)) * 1024) / 1e6, unit: "MB" };
      }
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
};

/** Eight columns of numbers and one of text, a thousand rows at a time. */
function writeTable(path: string, thousands: number): void {
  writeFileSync(path, "id,a,b,c,d,e,city,f,label\n");
  for (let thousand = 0; thousand < thousands; thousand++) {
    const lines = Array.from({ length: 1000 }, (_, i) => {
      const row = 1000 * thousand + i;
      const wave = (rate: number, size: number, digits: number): string =>
        (size * Math.sin(rate * row)).toFixed(digits);
      const numbers = [row, wave(1, 3, 4), wave(2, 999, 2), row % 97, wave(3, 2, 4), wave(5, 9, 4)];
      return `${numbers},${["Oslo", "Bergen", "New York"][row % 3]},${wave(7, 1, 4)},${row % 2}\n`;
    });
    appendFileSync(path, lines.join(""));
  }
}
