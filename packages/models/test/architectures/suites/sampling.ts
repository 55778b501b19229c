import { manualSeed, memoryUsage, type Tensor, tensor } from "@kindling/tensor";
import { expect, test } from "vitest";
import { chooseToken } from "../../../src/generation/sampling.ts";
import { markSteady } from "../../../src/generation/steady.ts";
import { lora } from "../../../src/index.ts";
import { open } from "../fixtures.ts";
import { GENERATORS } from "./answers.ts";

/** The share of evenly spread draws that each token gets. */
function shares(probabilities: number[], settings: object) {
  const sampling = { temperature: 1, topK: 0, topP: 1, repetitionPenalty: 1, ...settings };
  const counts = probabilities.map(() => 0);
  for (let i = 0; i < 1000; i++)
    counts[chooseToken(Float32Array.from(probabilities, Math.log), [], sampling, (i + 0.5) / 1000)]++;
  return counts.map((count) => count / 1000);
}

/** Has `see` change what the backbone gives, without a hook, and by default as if that were Kindling's own code. */
function intercept({ base }, see: (output: Tensor) => Tensor, isOwn = true) {
  const { forward } = base;
  base.forward = (inputs) => see(forward.call(base, inputs));
  if (isOwn) markSteady([base]);
}

export function testSampling() {
  test.each(GENERATORS)("%s replays most tokens, even in training mode", async (name) => {
    const { model, inputs, tokens } = await open(name);
    let calls = 0;
    intercept(model, (output) => {
      calls++;
      return output;
    });
    expect(await model.train().generate(inputs, { maxNewTokens: 10 })).toEqual(await tokens.greedy.toArray());
    expect(calls).toBe(3);
    // The first token is as before, which is the check.
    expect(await model.generate(inputs, { maxNewTokens: 10 })).toEqual(await tokens.greedy.toArray());
    expect(calls).toBe(5);
  });

  test.each([
    ["Kindling's own forward is replayed, under an adapter too", true, 3],
    ["a user's forward runs for every token, as it may vary at any", false, 10],
  ])("%s", async (_, isOwn, expected) => {
    const { model, inputs } = await open("llama");
    lora.apply(model, { dropout: 0.1 });
    let calls = 0;
    intercept(model, (output) => output.mul(Math.sign(++calls)), isOwn);
    await model.generate(inputs, { maxNewTokens: 10 });
    expect(calls).toBe(expected);
  });

  test("a forward that has begun to vary since the last call runs for every token", async () => {
    const { model, inputs, tokens } = await open("llama");
    let [calls, varies] = [0, false];
    intercept(model, (output) => output.mul(varies ? 2 ** calls++ : 1));
    await model.generate(inputs, { maxNewTokens: 10 });
    varies = true;
    expect(await model.generate(inputs, { maxNewTokens: 10 })).toEqual(await tokens.greedy.toArray());
    expect(calls).toBe(10);
  });

  test("a hook sees every token, from when it is added", async () => {
    const { model, inputs, tokens } = await open("llama");
    let [made, calls] = [0, 0];
    const onToken = (_: number, row: number) =>
      row === 0 && ++made === 5 && model.base.registerForwardHook(() => void calls++);
    expect(await model.generate(inputs, { maxNewTokens: 10, onToken })).toEqual(await tokens.greedy.toArray());
    expect(calls).toBe(5);
  });

  test.each<[string, (output: Tensor, call: number) => Tensor]>([
    ["reads a tensor", (output) => output.mul(Math.sign(output.abs().sum().itemSync()))],
    ["varies", (output, call) => output.mul(2 ** call)],
  ])("a forward that %s runs for every token", async (_, see) => {
    const { model, inputs, tokens } = await open("llama");
    let calls = 0;
    intercept(model, (output) => see(output, calls++));
    expect(await model.generate(inputs, { maxNewTokens: 10 })).toEqual(await tokens.greedy.toArray());
    expect(calls).toBe(10);
  });

  test.each([
    [{}, [1, 4, 0.5, 3, 1.5]],
    [{ temperature: 0.5 }, [1, 16, 0.25, 9, 2.25]],
    [{ topK: 2 }, [0, 4, 0, 3, 0]],
    [{ topK: 9 }, [1, 4, 0.5, 3, 1.5]],
    [{ topP: 0.75 }, [0, 4, 0, 3, 1.5]],
    [{ topP: 0 }, [0, 1, 0, 0, 0]],
    [{ topK: 3, topP: 0.75 }, [0, 4, 0, 3, 0]],
  ])("%j draws in the proportions %j", (settings, weights) => {
    const total = weights.reduce((a, b) => a + b);
    expect(shares([0.1, 0.4, 0.05, 0.3, 0.15], settings)).toEqual(
      weights.map((weight) => expect.closeTo(weight / total, 2)),
    );
  });

  test("draws follow the seed, and the model's own settings", async () => {
    const { model, inputs, tokens } = await open("llama");
    const seeded = (seed: number, options: object) => {
      manualSeed(seed);
      return model.generate(inputs, { maxNewTokens: 10, ...options });
    };
    const drawn = await seeded(1, { temperature: 2 });
    expect(await seeded(2, { temperature: 2 })).not.toEqual(drawn);
    Object.assign(model.generationConfig, { do_sample: true, temperature: 2 });
    expect(await seeded(1, {})).toEqual(drawn);
    expect(await seeded(1, { doSample: false })).toEqual(await tokens.greedy.toArray());
    model.generationConfig.num_beams = 4;
    await expect(model.generate(inputs)).rejects.toThrow("num_beams must be 1");
  });

  test("each row ends at its stop token, and is streamed", async () => {
    const { model, inputs, tokens } = await open("llama");
    const whole = (await tokens.penalised.toArray()) as number[][];
    const eosTokenId = [whole[0][2], whole[1][4]];
    const streamed: number[][] = [[], [], []];
    const onToken = (token: number, row: number) => streamed[row].push(token);
    const rows = await model.generate(inputs, { maxNewTokens: 10, repetitionPenalty: 1.6, eosTokenId, onToken });
    expect(rows).toEqual(
      whole.map((row) => row.slice(0, row.findIndex((token) => eosTokenId.includes(token)) + 1 || 10)),
    );
    expect(streamed).toEqual(rows);
  });

  test.each(["llama", "t5"])("a timer aborts %s, which frees its cache and keeps its mode", async (name) => {
    const { model, inputs } = await open(name);
    const { usedBytes } = memoryUsage();
    const options = { maxNewTokens: 1e9, signal: AbortSignal.timeout(20) };
    await expect(model.train().generate(inputs, options)).rejects.toMatchObject({ name: "TimeoutError" });
    expect(memoryUsage().usedBytes).toBeLessThanOrEqual(usedBytes);
    expect(model.modules().every(({ training }) => training)).toBe(true);
  });

  test("a text that outgrows its cache goes on as the whole model would", async () => {
    const { model } = await open("llama-3");
    const [made] = await model.generate({ inputIds: tensor([[4, 5]], { dtype: "int32" }) }, { maxNewTokens: 520 });
    const { logits } = model.forward({ inputIds: tensor([[4, 5, ...made]], { dtype: "int32" }) });
    expect(await logits.argmax(2).at(0, [1, -1]).toArray()).toEqual(made);
    expect(made).toHaveLength(520);
  });

  test("a prompt that is empty, or leaves no room, is refused", async () => {
    const { model, inputs } = await open("gpt2");
    await expect(model.generate(inputs, { maxNewTokens: 15 })).rejects.toThrow("the model has 20 positions");
    expect((await model.generate(inputs, { maxNewTokens: 14 }))[0]).toHaveLength(14);
    const padding = tensor([[0]], { dtype: "int32" });
    await expect(model.generate({ inputIds: padding, attentionMask: padding })).rejects.toThrow("row 0 is all padding");
  });
}
