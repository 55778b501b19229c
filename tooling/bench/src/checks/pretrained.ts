import { type ChildProcess, execFileSync, fork, spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { basename, delimiter } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { median } from "../median.ts";
import type { Options } from "../options.ts";
import { KEEPING_MEMORY, python } from "../peers/pytorch.ts";
import type { Job, Result } from "../pretrained/job.ts";
import type { Check, Finding } from "./finding.ts";

const SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const TURNS = 7;
/** Lets the last library's threads stop spinning. */
const SETTLE_MS = 100;
const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Each job has a process of its own, so that its peak memory is its alone. */
function runJob(library: "kindling" | "python", job: Job, settings: object = {}): Result {
  const [program, ...args] =
    library === "python"
      ? [python(), "-B", here("../../pytorch/pretrained.py")]
      : [process.execPath, here("../pretrained/kindling.js")];
  const output = execFileSync(program, [...args, JSON.stringify(job)], {
    encoding: "utf8",
    env: { ...settings, ...process.env },
  });
  return JSON.parse(output.trim().split("\n").at(-1) as string);
}

/** For each library's job, the results of its turns after the first, which warms up. */
async function inTurns(jobs: Record<string, Job>): Promise<Result[][]> {
  const children: ChildProcess[] = [];
  const results = Object.keys(jobs).map((): Result[] => []);
  try {
    for (let turn = 0; turn <= TURNS; turn++) {
      for (const [i, [library, job]] of Object.entries(jobs).entries()) {
        if (turn > 0) children[i].send("next");
        else children.push(fork(here(`../pretrained/${library}.js`), [JSON.stringify(job)]));
        const result = await new Promise<Result>((resolve, reject) => {
          children[i].once("message", resolve).once("exit", () => reject(new Error(`${library} failed`)));
        });
        if (turn > 0) results[i].push(result);
        await sleep(SETTLE_MS);
      }
    }
    return results;
  } finally {
    for (const child of children) child.kill();
  }
}

function summaryOf(turns: readonly Result[]): Result {
  return { ...turns[turns.length - 1], tokensPerSecond: median(turns.map((each) => each.tokensPerSecond)) };
}

function setupOf({
  threads = availableParallelism(),
  native,
  device,
}: Options): Pick<Job, "threads" | "native" | "device"> {
  return { threads, native, device };
}

function* findingsOf(subject: string, { tokensPerSecond, peakBytes }: Result): Generator<Finding> {
  yield { subject, value: tokensPerSecond, unit: "tokens/s" };
  yield { subject: `${subject}, peak`, value: peakBytes / 1e6, unit: "MB" };
}

export const finetune: Check = {
  summary: "fine-tuning MiniLM, and LoRA on distilgpt2 and SmolLM2, beside transformers and PEFT; it downloads them",
  async *run(options: Options): AsyncGenerator<Finding> {
    const hasPeer =
      spawnSync(python(), ["-c", "import importlib.util as u; exit(not u.find_spec('peft'))"]).status === 0;
    if (!hasPeer) console.error(`Leaving out transformers, as ${python()} has no PEFT`);
    const sizes = { ...setupOf(options), length: 128, count: options.smoke ? 1 : 5 };
    const jobs: Record<string, Job> = {
      MiniLM: { ...sizes, task: "classify", model: "sentence-transformers/all-MiniLM-L6-v2", batch: 16 },
      distilgpt2: { ...sizes, task: "lora", model: "distilbert/distilgpt2", batch: 4 },
      SmolLM2: { ...sizes, task: "lora", model: SMOL, batch: 4 },
    };
    for (const [name, job] of Object.entries(jobs)) {
      const ours = runJob("kindling", job);
      yield* findingsOf(name, ours);
      if (!hasPeer) continue;
      // Keeping memory is quicker and giving it back is smaller, so it gets the better of each.
      const runs = [runJob("python", job), runJob("python", job, KEEPING_MEMORY)];
      const theirs = {
        ...runs[0],
        tokensPerSecond: Math.max(...runs.map(({ tokensPerSecond }) => tokensPerSecond)),
        peakBytes: Math.min(...runs.map(({ peakBytes }) => peakBytes)),
      };
      yield* findingsOf(`${name}, transformers`, theirs);
      yield {
        subject: `${name}, speed`,
        value: ours.tokensPerSecond / theirs.tokensPerSecond,
        unit: "times",
        atLeast: 1.25,
      };
      yield { subject: `${name}, memory`, value: ours.peakBytes / theirs.peakBytes, unit: "times", atMost: 0.6 };
    }
  },
};

export const generate: Check = {
  summary: "SmolLM2's tokens a second in each format, beside transformers.js and llama.cpp; it downloads the model",
  async *run(options: Options): AsyncGenerator<Finding> {
    const { TRANSFORMERS_JS, ONNX_MODEL = SMOL, GGUF } = process.env;
    if (!TRANSFORMERS_JS) console.error("Leaving out transformers.js: set TRANSFORMERS_JS to a project that has it");
    if (!GGUF) console.error("Leaving out llama.cpp: put llama-bench on the path, and the model's files in GGUF");
    const job: Job = {
      ...setupOf(options),
      task: "generate",
      model: SMOL,
      batch: 1,
      length: 16,
      count: options.smoke ? 2 : 64,
    };
    for (const weights of ["float32", "bfloat16", "int8", "int4"] as const) {
      // Its other formats are not ours: it has no bfloat16, and its 8 bits round the activations too.
      const hasPeer = TRANSFORMERS_JS && (weights === "float32" || weights === "int4");
      const [ours, theirs] = await inTurns({
        kindling: { ...job, weights },
        ...(hasPeer && { "transformers-js": { ...job, weights, model: ONNX_MODEL } }),
      });
      yield* findingsOf(weights, summaryOf(ours));
      if (!theirs) continue;
      yield* findingsOf(`${weights}, transformers.js`, summaryOf(theirs));
      const ratios = ours.map(({ tokensPerSecond }, turn) => tokensPerSecond / theirs[turn].tokensPerSecond);
      yield { subject: `${weights}, speed`, value: median(ratios), unit: "times", atLeast: 1 };
    }
    for (const file of GGUF?.split(delimiter) ?? []) {
      const args = `-p 0 -n 0 -pg ${job.length},${job.count} -t ${job.threads} -r 3 -ngl 0 -o json`.split(" ");
      const [{ avg_ns }] = JSON.parse(
        execFileSync("llama-bench", ["-m", file, ...args], { encoding: "utf8", stdio: "pipe" }),
      );
      yield { subject: `llama.cpp, ${basename(file)}`, value: job.count / (avg_ns / 1e9), unit: "tokens/s" };
    }
  },
};
