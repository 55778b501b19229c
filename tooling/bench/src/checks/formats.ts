import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { NODE_24_PATH } from "@kindling/adapters/node24";
import type { Tensor } from "kindling";
import type { Outcome, Run } from "../kindling/full-training.ts";
import type { Llama, LlamaSizes as Sizes } from "../kindling/models/llama.ts";
import { median } from "../median.ts";
import type { Options } from "../options.ts";
import type { Check, Finding } from "./finding.ts";

/** Two of SmolLM2, and TinyLlama. */
const SMALL: Sizes = { layers: 30, width: 576, hidden: 1536, heads: 9, keyHeads: 3, vocabulary: 49_152, tied: true };
const MEDIUM: Sizes = { layers: 32, width: 960, hidden: 2560, heads: 15, keyHeads: 5, vocabulary: 49_152, tied: true };
const LARGE: Sizes = { layers: 22, width: 2048, hidden: 5632, heads: 32, keyHeads: 4, vocabulary: 32_000, tied: false };
const SMOKE: Sizes = { layers: 2, width: 64, hidden: 96, heads: 4, keyHeads: 2, vocabulary: 128, tied: true };

const SPEEDUPS = { bfloat16: 1.7, int4: 2.5 };
const [WARM_UP, TURNS] = [32, 80];

async function begin({
  device,
  threads,
  native,
}: Options): Promise<typeof import("kindling") & { Llama: typeof Llama }> {
  const kindling = await import("kindling");
  await kindling.init({ device: device as "cpu" | "webgpu", threads, native });
  kindling.manualSeed(1);
  return { ...kindling, Llama: (await import("../kindling/models/llama.ts")).Llama };
}

async function timeOf(step: () => Tensor): Promise<{ ms: number; value: number }> {
  const start = performance.now();
  const result = step();
  const value = await result.item();
  result.dispose();
  return { ms: performance.now() - start, value };
}

async function fastestOf(tries: readonly (() => Tensor)[]): Promise<number> {
  let fastest = Infinity;
  for (const step of tries) fastest = Math.min(fastest, (await timeOf(step)).ms);
  return fastest;
}

function parametersOf(model: Llama): number {
  return model.parameters().reduce((sum, each) => sum + each.numel(), 0);
}

export const decode: Check = {
  summary: "one token at a time from 135 million parameters, in float32, bfloat16 and 4 bits",
  async *run(options: Options): AsyncGenerator<Finding> {
    const { Llama, compile, linear, nn, noGrad, rand, replay, scope, tensor } = await begin(options);
    const sizes = options.smoke ? SMOKE : SMALL;
    const lanes = (["float32", "bfloat16", "int4"] as const).map((weights) => {
      const model = new Llama({ ...sizes, weights });
      const caches = model.blocks.map(() => new nn.KVCache(2 * TURNS));
      const forward = replay((tokens: Tensor) => noGrad(() => model.forward(tokens, caches).argmax()));
      const step = (token: number): Tensor => scope(() => forward(tensor([[token]], { dtype: "int32" })));
      return { weights, model, step, times: [] as number[] };
    });
    const count = parametersOf(lanes[0].model);
    const block = rand([count / sizes.width, sizes.width]).keep();
    const row = rand([sizes.width]).keep();
    const readers = [(): Tensor => block.sum(), compile((): Tensor => linear(row, block).sum())];
    const reads: number[] = [];
    // Bandwidth varies from moment to moment, so all take turns, and the faster of two tries counts for each.
    for (let turn = 0; turn < TURNS; turn++) {
      reads.push(await fastestOf(readers));
      for (const { step, times } of lanes) times.push(await fastestOf([0, 1].map((token) => () => step(token))));
    }
    const warm = (times: number[]): number => median(times.slice(WARM_UP));
    const ratio = (over: number[], under: number[]): number => warm(over.map((ms, turn) => ms / under[turn]));
    const float32 = lanes[0].times;
    yield { subject: "reading as many floats in one block", value: (4 * count) / warm(reads) / 1e6, unit: "GB/s" };
    for (const { weights, times } of lanes) yield { subject: weights, value: warm(times), unit: "ms a token" };
    yield { subject: "float32", value: ratio(reads, float32), unit: "of that bandwidth", atLeast: 0.8 };
    for (const { weights, times } of lanes) {
      if (weights === "float32") continue;
      yield { subject: weights, value: ratio(float32, times), unit: "times as fast", atLeast: SPEEDUPS[weights] };
    }
  },
};

export const qlora: Check = {
  summary: "two LoRA steps on 512 tokens, over 1.1 billion parameters in 4 bits",
  async *run(options: Options): AsyncGenerator<Finding> {
    const { Llama, compile, memoryUsage, optim, randint } = await begin(options);
    const [sizes, length] = options.smoke ? [SMOKE, 16] : [LARGE, 512];
    const model = new Llama({ ...sizes, weights: "int4", rank: 8 });
    yield { subject: "the model", value: parametersOf(model) / 1e9, unit: "billion parameters" };
    const optimizer = new optim.AdamW(model.parameters().filter(({ requiresGrad }) => requiresGrad));
    const tokens = randint(sizes.vocabulary, [1, length + 1]).keep();
    const step = compile((): Tensor => {
      optimizer.zeroGrad();
      const loss = model.loss(tokens);
      loss.backward();
      optimizer.step();
      return loss.detach();
    });
    const [first, second] = [await timeOf(step), await timeOf(step)];
    if (!(second.value < first.value)) throw new Error(`the loss went from ${first.value} to ${second.value}`);
    yield { subject: "the second step", value: second.ms / 1000, unit: "s" };
    yield { subject: "between steps", value: memoryUsage().usedBytes / 2 ** 30, unit: "GiB" };
    yield { subject: "the device's memory", value: memoryUsage().reservedBytes / 2 ** 30, unit: "GiB", atMost: 4 };
    yield { subject: "the process's peak", value: process.resourceUsage().maxRSS / 2 ** 20, unit: "GiB", atMost: 4 };
  },
};

export const resume: Check = {
  summary: "AdamW on all of 360 million parameters, on Node 24, resumed from a checkpoint of over 4 GiB",
  async *run({ smoke, device, threads, native }: Options): AsyncGenerator<Finding> {
    const node = smoke || Number.parseInt(process.versions.node, 10) >= 24 ? process.execPath : NODE_24_PATH;
    if (!existsSync(node)) throw new Error("this check needs Node 24; run `pnpm install-node24`");
    const script = fileURLToPath(new URL("../kindling/full-training.js", import.meta.url));
    const folder = mkdtempSync(join(tmpdir(), "kindling-resume-"));
    try {
      const path = join(folder, "first-step.ckpt");
      const [unbroken, resumed] = [false, true].map((resumes): Outcome => {
        const run: Run = { setup: { device, threads, native }, sizes: smoke ? SMOKE : MEDIUM, path, resumes };
        return JSON.parse(execFileSync(node, [script, JSON.stringify(run)], { encoding: "utf8" }));
      });
      const [first, ...later] = unbroken.losses;
      if (!later.every((loss) => loss < first)) throw new Error(`the loss did not fall: ${unbroken.losses}`);
      if (`${resumed.losses}` !== `${later}`) throw new Error(`the resumed losses are ${resumed.losses}, not ${later}`);
      if (resumed.digest !== unbroken.digest) throw new Error("the resumed run ended with other weights");
      const size = statSync(path).size / 2 ** 30;
      yield { subject: "the model", value: unbroken.parameters / 1e6, unit: "million parameters" };
      yield { subject: "the last step", value: unbroken.stepMs / 1000, unit: "s" };
      yield { subject: "the checkpoint", value: size, unit: "GiB", atLeast: 4 };
      yield { subject: "saving it", value: unbroken.fileMs / 1000, unit: "s" };
      yield { subject: "resuming from it, to the same bits", value: resumed.fileMs / 1000, unit: "s" };
      yield { subject: "the larger process's peak", value: Math.max(unbroken.peakGiB, resumed.peakGiB), unit: "GiB" };
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
};
