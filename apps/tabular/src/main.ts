import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { data, type InitOptions, init, io, manualSeed } from "kindling";
import { loadModel, saveModel } from "./model-file.ts";
import { predict } from "./predict.ts";
import { train } from "./train.ts";

const USAGE = `Learns to predict one column of a CSV file from the others.

Usage: pnpm tabular [train] [FILE --target COLUMN] [options]
       pnpm tabular predict FILE [options]

Without a file, it learns the kind of weather from four years of NOAA's daily records for Seattle.

  --model PATH       where the model is saved or read (default: tabular.safetensors)
  --device NAME      auto (default), cpu or webgpu
  --help

Training:
  --target COLUMN    the column to predict
  --task NAME        classify or regress (default: classify text, and up to 10 distinct numbers)
  --ignore COLUMN    a column not to learn from, such as an ID; may be repeated
  --category COLUMN  a column whose numbers are codes, not quantities; may be repeated
  --epochs N         at most this many (default: 100)
  --seed N           (default: 0)

Predicting:
  --out PATH         the CSV file to write (default: standard output)

Only for a file that cannot be read without them:
  --delimiter CHAR   --decimal . or ,   --encoding NAME   --columns A,B,C (if it has no header)
  --header-row N     --skip-rows N (below the header)     --skip-footer N`;

const TEXT = { type: "string" } as const;
const OPTIONS = {
  model: { type: "string", default: "tabular.safetensors" },
  device: { type: "string", default: "auto" },
  help: { type: "boolean" },
  target: TEXT,
  task: TEXT,
  ignore: { type: "string", multiple: true },
  category: { type: "string", multiple: true },
  epochs: TEXT,
  seed: TEXT,
  out: TEXT,
  delimiter: TEXT,
  decimal: TEXT,
  encoding: TEXT,
  columns: TEXT,
  "header-row": TEXT,
  "skip-rows": TEXT,
  "skip-footer": TEXT,
} as const;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (values.help) return console.log(USAGE);
  const command = ["train", "predict"].includes(positionals[0]) ? positionals.shift() : "train";
  const [file, extra] = positionals;
  const { task, target = file ? undefined : "weather" } = values;
  if (extra) throw new Error(`expected one file, but also got "${extra}"`);
  if (task !== undefined && task !== "classify" && task !== "regress") throw new Error("--task is classify or regress");
  for (const flag of command === "train"
    ? (["out"] as const)
    : (["target", "task", "ignore", "category", "epochs", "seed"] as const)) {
    if (values[flag] !== undefined) throw new Error(`${command} takes no --${flag}`);
  }
  if (command === "predict" && !file) throw new Error("predict needs a CSV file");
  refuseOverwriting([file, values.model, values.out]);

  const table = await data.loadCsv(file ?? exampleFile(), {
    delimiter: values.delimiter,
    decimal: values.decimal as data.CsvOptions["decimal"],
    encoding: values.encoding,
    columns: values.columns?.split(","),
    headerRow: count("header-row", values["header-row"], 1),
    skipRows: count("skip-rows", values["skip-rows"]),
    skipFooter: count("skip-footer", values["skip-footer"]),
  });
  await init({ device: values.device as InitOptions["device"] });
  if (command === "predict") {
    const csv = await predict(await loadModel(values.model), table);
    if (values.out) await io.storage.write(values.out, new TextEncoder().encode(csv));
    else process.stdout.write(csv);
    return;
  }
  if (!target) throw new Error(`say which column to predict with --target: ${JSON.stringify(table.columns)}`);
  manualSeed(count("seed", values.seed) ?? 0);
  const epochs = count("epochs", values.epochs, 1) ?? 100;
  const { ignore = [], category = [] } = values;
  await saveModel(values.model, await train(table, { target, task, ignore, category, epochs }));
  console.log(`\nSaved the model as ${values.model}`);
}

function exampleFile(): string {
  return join(createRequire(import.meta.url).resolve("vega-datasets"), "../../data/seattle-weather.csv");
}

function count(flag: string, text: string | undefined, least = 0): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`--${flag} must be a whole number of at least ${least}, not "${text}"`);
}

function refuseOverwriting(paths: (string | undefined)[]): void {
  const files = paths.flatMap((path) => (path && existsSync(path) ? [realpathSync(path)] : []));
  if (new Set(files).size < files.length) throw new Error("the table, --model and --out must be different files");
}

await main().catch((error: Error) => {
  // The library's messages name its options, such as "the headerRow option", and here they are flags.
  const asFlag = (_: string, name: string): string => `--${name.replace(/[A-Z]/, "-$&").toLowerCase()}`;
  console.error(`tabular: ${error.message.replace(/the (\w+) option/g, asFlag)}`);
  process.exitCode = 1;
});
