import { formatCsv } from "@kindling/data";
import {
  embed,
  exportOnnx,
  exportTransformersJs,
  type FinetuneOptions,
  type FinetuneReport,
  finetune,
  generate,
  predict,
} from "../tasks/index.ts";
import { type Command, type Flags, flagOf, type Options } from "./arguments.ts";
import { doctor } from "./doctor.ts";

const COMMON: Flags = {
  device: ["cpu|webgpu", "by default a GPU if there is one"],
  revision: ["NAME", "a branch, tag or commit of a model on the hub"],
  weights: ["FORMAT", "bfloat16, float16, int8 or int4, to hold the model in less memory; finetune then needs --lora"],
  quiet: ["", "show no progress"],
  json: ["", "print the result as JSON"],
};

/** An error names the one that an ambiguous file needs. */
const CSV: Flags = {
  encoding: ["NAME", "of a file that is not UTF-8, such as windows-1252"],
  delimiter: ["CHARACTER", "between the cells of a CSV file"],
  quotes: ["BOOL", "false if its quotes are text"],
  headerRow: ["N", "the row with its columns' names"],
  columns: ["A,B", "the names, if it has no such row"],
  skipRows: ["N", "rows to leave out below its header"],
  skipFooter: ["N", "rows to leave out at its end"],
  unevenRows: ["fill|skip", "what to do with rows of too few or too many cells"],
};

const READING: Flags = { text: ["COLUMN…", "the texts; by default the column that was trained on"], ...COMMON, ...CSV };

export const COMMANDS: Readonly<Record<string, Command>> = {
  finetune: {
    summary: "adapt a published model to your data; after a kill, the same command goes on",
    positionals: [],
    required: ["model", "data", "out"],
    flags: {
      model: ["NAME", "a model on the Hugging Face hub, or a folder"],
      data: ["PATH", "CSV, JSON Lines, Parquet, plain text, or a folder with a folder of images for each class"],
      out: ["FOLDER", "a new folder for the result"],
      task: ["classify|embed|generate", "by default it follows from the data"],
      text: ["COLUMN…", "the texts or prompts; give it twice for the pairs that embeddings learn from"],
      label: ["COLUMN", "the classes, or the completions"],
      lora: ["", "train a small adapter, in far less memory"],
      epochs: ["N", "by default 3, and up to 10 for little data"],
      batchSize: ["N", "the examples of one step"],
      lr: ["N", "the highest learning rate"],
      maxLength: ["N", "the most tokens of one example"],
      seed: ["N", "0 by default"],
      ...COMMON,
      ...CSV,
    },
    async run(_: string[], { json, ...options }: Options): Promise<void> {
      const report = await finetune(withCsv(options) as unknown as FinetuneOptions);
      console.log(json ? JSON.stringify(report) : summaryOf(report, `${options.out}`));
    },
  },
  predict: {
    summary: "classify each row of a file, or each image in a folder",
    positionals: ["FOLDER", "PATH"],
    flags: READING,
    async run([model, data]: string[], { json, ...options }: Options): Promise<void> {
      const predictions = await predict(model, data, withCsv(options));
      if (json) for (const prediction of predictions) console.log(JSON.stringify(prediction));
      else
        process.stdout.write(
          formatCsv(Object.keys(predictions[0] ?? { label: 0, score: 0 }), predictions.map(Object.values)),
        );
    },
  },
  embed: {
    summary: "print the embedding of each row of a file",
    positionals: ["MODEL", "PATH"],
    flags: READING,
    async run([model, data]: string[], { json, ...options }: Options): Promise<void> {
      for (const vector of await embed(model, data, withCsv(options))) {
        const embedding = Array.from(vector, (value) => Number(value.toPrecision(7)));
        console.log(json ? JSON.stringify({ embedding }) : embedding.join(","));
      }
    },
  },
  generate: {
    summary: "write what follows a prompt",
    positionals: ["MODEL"],
    required: ["prompt"],
    flags: {
      prompt: ["TEXT", "a user's message for a chat model, and else the start of a text"],
      raw: ["", "do not apply the model's chat template"],
      maxNewTokens: ["N", "200 by default"],
      temperature: ["N", "0 takes the likeliest token"],
      topK: ["N", "draw among so many tokens"],
      topP: ["N", "draw among the tokens that together have this probability"],
      repetitionPenalty: ["N", "above 1, makes repeats less likely"],
      seed: ["N", "draw the same again"],
      ...COMMON,
    },
    async run([model]: string[], { json, prompt, ...options }: Options): Promise<void> {
      const onText = (text: string): void => void (json || process.stdout.write(text));
      const text = await generate(model, `${prompt}`, { ...options, onText });
      console.log(json ? JSON.stringify({ text }) : "");
    },
  },
  export: {
    summary: "write a fine-tuned model for other runtimes, and check it against the original",
    positionals: ["FOLDER"],
    flags: {
      onnx: ["PATH", "a new file, for ONNX Runtime"],
      transformersJs: ["FOLDER", "a new folder, for transformers.js"],
      device: COMMON.device,
      quiet: COMMON.quiet,
      json: COMMON.json,
    },
    async run([model]: string[], { json, onnx, transformersJs, ...options }: Options): Promise<void> {
      if (onnx === undefined && transformersJs === undefined) {
        throw new Error("export needs --onnx or --transformers-js; see kindling export --help");
      }
      for (const [write, out] of [
        [exportOnnx, onnx],
        [exportTransformersJs, transformersJs],
      ] as const) {
        if (out === undefined) continue;
        const report = await write(model, `${out}`, options);
        const summary = `Wrote ${report.files.join(", ")}.\nIts outputs are within ${report.difference.toExponential(1)} of the original's.`;
        console.log(json ? JSON.stringify(report) : summary);
      }
    },
  },
  doctor: {
    summary: "show what the CPU and the GPU can do here, and how to turn on what is off",
    positionals: [],
    flags: {},
    async run(): Promise<void> {
      if (!(await doctor(console.log))) process.exitCode = 1;
    },
  },
};

/** The help for one command, or the list of all. */
export function usage(name?: string): string {
  const table = (rows: string[][]): string => {
    const width = Math.max(...rows.map(([left]) => left.length));
    return rows.map(([left, right]) => `\n  ${left.padEnd(width)}  ${right}`).join("");
  };
  if (!name) {
    const rows = Object.entries(COMMANDS).map(([each, { summary }]) => [each, summary]);
    return `Usage: kindling <command>\n${table(rows)}\n\nEach takes --help.`;
  }
  const { summary, positionals, required = [], flags } = COMMANDS[name];
  const shown = (option: string): string => `--${flagOf(option)} ${flags[option][0]}`;
  const rows = Object.keys(flags).map((option) => [shown(option), flags[option][1]]);
  return `Usage: kindling ${[name, ...positionals, ...required.map(shown)].join(" ")}\n\nTo ${summary}.\n${table(rows)}`;
}

/** Moves the options for reading a file under `csv`. */
function withCsv({ columns, delimiter, ...options }: Options): Options {
  const all = Object.entries({
    ...options,
    columns: columns && `${columns}`.split(","),
    delimiter: delimiter === "\\t" ? "\t" : delimiter,
  });
  const part = (isCsv: boolean): Options => Object.fromEntries(all.filter(([name]) => name in CSV === isCsv));
  return { ...part(false), csv: part(true) };
}

function summaryOf({ metric, before, after, bestEpoch, epochs, examples }: FinetuneReport, out: string): string {
  const shown = (value: number): string => (metric === "accuracy" ? `${(100 * value).toFixed(1)}%` : value.toFixed(3));
  const gained = metric === "accuracy" ? after >= before : after <= before;
  return (
    `Validation ${metric} on ${examples.validation} examples: ${shown(before)} before, ${shown(after)} after.\n` +
    (gained ? "" : "That is worse than the model that it started from. Try more data, or a lower --lr.\n") +
    `Saved the weights of epoch ${bestEpoch} of ${epochs} in ${out}`
  );
}
