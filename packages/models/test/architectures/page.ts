import { createCpuBackend } from "@kindling/backend-cpu";
import { storage } from "@kindling/io";
import { Adam } from "@kindling/optim";
import { compile, useBackend } from "@kindling/tensor";
import { AutoModelForCausalLM, lora } from "../../src/index.ts";
import { distance, readExpected } from "./expected.ts";

export async function adapt(files: [name: string, bytes: number[]][]) {
  useBackend(await createCpuBackend({ threads: 1 }));
  for (const [name, bytes] of files) await storage.write(`base/${name}`, Uint8Array.from(bytes));
  const { inputs, tokens } = await readExpected("base/expected.safetensors");
  const model = await AutoModelForCausalLM.fromPretrained("base");
  const generated = await model.generate(inputs as never, { maxNewTokens: 10 });

  const optimizer = new Adam(lora.apply(model).parameters(), { lr: 0.01 });
  const step = compile(() => {
    optimizer.zeroGrad();
    const { loss } = model.forward(inputs as never);
    loss.backward();
    optimizer.step();
    return loss;
  });
  const losses = await Promise.all([step(), step(), step()].map((loss) => loss.item()));
  const { logits } = model.forward(inputs);
  await model.savePretrained("adapter");
  await lora.merge(model).savePretrained("merged");
  const differences = [];
  for (const folder of ["adapter", "merged"]) {
    differences.push(
      await distance((await AutoModelForCausalLM.fromPretrained(folder)).forward(inputs).logits, logits),
    );
  }
  return { generated, expected: await tokens.greedy.toArray(), losses, differences };
}
