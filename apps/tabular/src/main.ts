import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type InitOptions, init, io, manualSeed } from "kindling";
import { loadModel, saveModel } from "./model-file.ts";
import { predict } from "./predict.ts";
import { count, loadTable, TABLE_FLAGS, withFlags } from "./table-file.ts";
import { train } from "./train.ts";

const USAGE = `Learns to predict one column of a CSV or JSON Lines file from the others.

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
  --number COLUMN    a column whose numbers are quantities, though they look like codes; may be repeated
  --epochs N         at most this many (default: 100)
  --seed N           (default: 0)

Predicting:
  --out PATH         the CSV file to write (default: standard output)

Only for a file that cannot be read without them:
  --missing TEXT     stands for no value; may be repeated. Write a negative number as --missing=-999
  --delimiter CHAR   --decimal . or ,   --date-order DMY, MDY or YMD   --encoding NAME   --quotes false
  --columns A,B,C (if it has no header)   --header-row N (or 1,2 to join two)   --skip-rows N (below the header)
  --skip-footer N    --uneven-rows fill or skip`;

const TEXT = { type: "string" } as const;
const OPTIONS = {
  model: { type: "string", default: "tabular.safetensors" },
  device: { type: "string", default: "auto" },
  help: { type: "boolean" },
  target: TEXT,
  task: TEXT,
  ignore: { type: "string", multiple: true },
  category: { type: "string", multiple: true },
  number: { type: "string", multiple: true },
  epochs: TEXT,
  seed: TEXT,
  out: TEXT,
  ...TABLE_FLAGS,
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
    : (["target", "task", "ignore", "category", "number", "epochs", "seed"] as const)) {
    if (values[flag] !== undefined) throw new Error(`${command} takes no --${flag}`);
  }
  if (command === "predict" && !file) throw new Error("predict needs a CSV file");
  refuseOverwriting([file, values.model, values.out]);

  const table = await loadTable(file ?? exampleFile(), values);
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
  const { ignore = [], category = [], number = [], missing = [] } = values;
  await saveModel(values.model, await train(table, { target, task, ignore, category, number, missing, epochs }));
  console.log(`\nSaved the model as ${values.model}`);
}

function exampleFile(): string {
  return join(createRequire(import.meta.url).resolve("vega-datasets"), "../../data/seattle-weather.csv");
}

function refuseOverwriting(paths: (string | undefined)[]): void {
  const files = paths.flatMap((path) => (path && existsSync(path) ? [realpathSync(path)] : []));
  if (new Set(files).size < files.length) throw new Error("the table, --model and --out must be different files");
}

await main().catch((error: Error) => {
  console.error(`tabular: ${withFlags(error.message)}`);
  process.exitCode = 1;
});
