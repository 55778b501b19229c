import { compile, type Tensor } from "@kindling/tensor";
import { expect, test } from "vitest";
import { distance } from "../expected.ts";
import { open } from "../fixtures.ts";

export async function expectClose(actual: Tensor | null | undefined, expected: Tensor, name = "") {
  expect(await distance(actual, expected), name).toBeLessThan(2e-5);
}

export async function expectOutputs(model, { inputs, outputs }) {
  const actual = model.forward(inputs);
  for (const [key, value] of Object.entries<Tensor>(outputs)) await expectClose(actual[key], value, key);
}

/** Compares the fixtures with transformers and PEFT, on the current device. */
export function testFixtures(names: readonly string[], mode: "eager" | "compiled") {
  test.each(names)(`%s gives the recorded outputs, loss and gradients, ${mode}`, async (name) => {
    const { model, about, inputs, outputs, loss, gradients } = await open(name);
    model.train(about.training);
    const step = () => {
      const result = model.forward(inputs);
      result.loss ??= Object.keys(outputs).reduce((sum, key) => result[key].sin().mean().add(sum), 0);
      result.loss.backward();
      return result;
    };
    const result = mode === "compiled" ? compile(step)() : step();
    for (const [key, value] of Object.entries(outputs)) await expectClose(result[key], value, key);
    if (!loss) return;
    await expectClose(result.loss, loss, "loss");
    const ours = model
      .namedParameters()
      .filter(([key, { grad }]) => grad && key.includes("lora_") === name.startsWith("lora"));
    expect(ours.map(([key]) => key).sort()).toEqual(Object.keys(gradients).sort());
    for (const [key, { grad }] of ours) await expectClose(grad, gradients[key], key);
  });
}

export function testGeneration(names: readonly string[]) {
  test.each(names)("%s generates for a padded batch what transformers does for each row", async (name) => {
    const { model, inputs, tokens } = await open(name);
    const generate = (options) => model.train().generate(inputs, { maxNewTokens: 10, ...options });
    expect(await generate({})).toEqual(await tokens.greedy.toArray());
    expect(await generate({ repetitionPenalty: 1.6 })).toEqual(await tokens.penalised.toArray());
  });
}

export const GENERATORS = [
  "gpt2",
  "gpt2-unscaled",
  "llama",
  "llama-3",
  "qwen2",
  "qwen3",
  "t5",
  "t5-gated",
  "lora-llama",
];
