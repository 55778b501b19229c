import type { Tensor } from "kindling";
import type { Llama, LlamaOptions } from "../kindling/models/llama.ts";
import { median } from "../median.ts";
import type { Options } from "../options.ts";
import type { Check, Finding } from "./finding.ts";

type Sizes = Omit<LlamaOptions, "weights">;

/** SmolLM2 and TinyLlama. */
const SMALL: Sizes = { layers: 30, width: 576, hidden: 1536, heads: 9, keyHeads: 3, vocabulary: 49_152, tied: true };
const LARGE: Sizes = { layers: 22, width: 2048, hidden: 5632, heads: 32, keyHeads: 4, vocabulary: 32_000, tied: false };
const SMOKE: Sizes = { layers: 2, width: 64, hidden: 96, heads: 4, keyHeads: 2, vocabulary: 128, tied: true };

const SPEEDUPS = { bfloat16: 1.7, int4: 2.5 };
const [ROUNDS, TOKENS] = [5, 32];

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

function parametersOf(model: Llama): number {
  return model.parameters().reduce((sum, each) => sum + each.numel(), 0);
}

export const decode: Check = {
  summary: "one token at a time from 135 million parameters, in float32, bfloat16 and 4 bits",
  async *run(options: Options): AsyncGenerator<Finding> {
    const { Llama, nn, noGrad, rand, replay, scope, tensor } = await begin(options);
    const lanes = (["float32", "bfloat16", "int4"] as const).map((weights) => {
      const model = new Llama({ ...(options.smoke ? SMOKE : SMALL), weights });
      const caches = model.blocks.map(() => new nn.KVCache(ROUNDS * TOKENS));
      const forward = replay((tokens: Tensor) => noGrad(() => model.forward(tokens, caches).argmax()));
      const step = (token: number): Tensor => scope(() => forward(tensor([[token]], { dtype: "int32" })));
      return { weights, model, step, times: [] as number[] };
    });
    const count = parametersOf(lanes[0].model);
    const block = rand([count]).keep();
    const sums: number[] = [];
    // They take turns, so that a machine's drift hits all alike. The first rounds warm up.
    for (let round = 0; round < ROUNDS; round++) {
      for (let i = 0; i < 4; i++) sums.push((await timeOf(() => block.sum())).ms);
      for (const { step, times } of lanes) {
        for (let i = 0, token = round; i < TOKENS; i++) {
          const { ms, value } = await timeOf(() => step(token));
          token = value;
          if (round >= 2) times.push(ms);
        }
      }
    }
    const [fastest, float32] = [Math.min(...sums), median(lanes[0].times)];
    yield { subject: "the fastest sum of as many floats", value: (4 * count) / fastest / 1e6, unit: "GB/s" };
    for (const { weights, times } of lanes) yield { subject: weights, value: median(times), unit: "ms a token" };
    yield { subject: "float32", value: fastest / float32, unit: "of that bandwidth", atLeast: 0.8 };
    for (const { weights, times } of lanes) {
      if (weights === "float32") continue;
      yield { subject: weights, value: float32 / median(times), unit: "times as fast", atLeast: SPEEDUPS[weights] };
    }
  },
};

export const qlora: Check = {
  summary: "two LoRA steps on 512 tokens, over 1.1 billion parameters in 4 bits",
  async *run(options: Options): AsyncGenerator<Finding> {
    const { Llama, compile, crossEntropy, memoryUsage, optim, randint } = await begin(options);
    const [sizes, length] = options.smoke ? [SMOKE, 16] : [LARGE, 512];
    const model = new Llama({ ...sizes, weights: "int4", rank: 8 });
    yield { subject: "the model", value: parametersOf(model) / 1e9, unit: "billion parameters" };
    const optimizer = new optim.AdamW(model.parameters().filter(({ requiresGrad }) => requiresGrad));
    const tokens = randint(sizes.vocabulary, [1, length + 1]).keep();
    const step = compile((): Tensor => {
      optimizer.zeroGrad();
      const loss = crossEntropy(
        model.forward(tokens.narrow(1, 0, length)).flatten(0, 1),
        tokens.narrow(1, 1, length).flatten(),
      );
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
