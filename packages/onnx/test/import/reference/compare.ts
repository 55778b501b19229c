// Loads models that others exported, compares them with ONNX Runtime, trains them and exports them again: pnpm compare-onnx [PATTERN]
// $PYTHON needs torch, torchvision, transformers, onnxscript and skl2onnx. RECORDINGS names a folder to keep them in.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { createCpuBackend } from "@kindling/backend-cpu";
import { loadSafetensors } from "@kindling/io";
import { Adam } from "@kindling/optim";
import { compile, manualSeed, mseLoss, noGrad, randnLike, type Tensor, useBackend } from "@kindling/tensor";
import { export as exportModel, load } from "../../../src/index.ts";
import { distance, inRuntime } from "../helpers.ts";

const [pattern = ""] = process.argv.slice(2);
const folder = process.env.RECORDINGS ?? mkdtempSync(`${tmpdir()}/kindling-onnx-`);
execFileSync(process.env.PYTHON ?? "python3", [`${import.meta.dirname}/models.py`, folder, pattern], {
  stdio: "inherit",
});
useBackend(await createCpuBackend());

async function compare(path: string): Promise<string> {
  const { tensors: inputs } = await loadSafetensors(`${path}.safetensors`);
  const model = await load(`${path}.onnx`);
  const outputs = noGrad(() => model.forward(inputs));
  const error = distance(outputs, await inRuntime(`${path}.onnx`, inputs));
  if (!(error < 1e-4)) throw new Error(`it differs from ONNX Runtime by ${error}`);

  manualSeed(0);
  const [name, output] = Object.entries(outputs).findLast(([, each]) => each.dtype === "float32") as [string, Tensor];
  const [target, optimizer] = [randnLike(output), new Adam(model.parameters(), { lr: 1e-5 })];
  const step = compile(() => {
    optimizer.zeroGrad();
    const loss = mseLoss(model.forward(inputs)[name], target);
    loss.backward();
    optimizer.step();
    return loss.detach();
  });
  const losses = [await step().item(), await step().item(), await step().item()];
  const idle = model.namedParameters().flatMap(([key, { grad }]) => (grad ? [] : key));
  if (!(losses[2] < losses[0]) || idle.length > 0)
    throw new Error(`its losses are ${losses}; without a gradient: ${idle}`);
  // Exported again from fewer rows, and for text fewer tokens too.
  const axes = "input_ids" in inputs ? { 0: "batch", 1: "length" } : { 0: "batch" };
  const fewer = (x: Tensor) => Object.keys(axes).reduce((part, dim) => part.slice(Number(dim), 1), x);
  const example = Object.fromEntries(Object.entries(inputs).map(([key, x]) => [key, fewer(x)]));
  const dynamicAxes = Object.fromEntries(Object.keys(inputs).map((key) => [key, axes]));
  const again = distance(
    model.forward(inputs),
    await inRuntime(await exportModel(model, example, { dynamicAxes }), inputs),
  );
  if (!(again < 1e-4)) throw new Error(`exported again, it differs by ${again}`);
  const count = model.parameters().reduce((sum, each) => sum + each.numel(), 0);
  model.dispose();
  return `${count} parameters, within ${error.toExponential(1)}, loss ${losses[0].toFixed(4)} to ${losses[2].toFixed(4)}`;
}

const names = readdirSync(folder).flatMap((file) => /(.*)\.safetensors$/.exec(file)?.[1] ?? []);
let failed = names.length === 0;
for (const name of names.filter((each) => new RegExp(pattern).test(each))) {
  const result = await compare(`${folder}/${name}`).catch(({ message }) => {
    failed = true;
    return `FAILED: ${message}`;
  });
  console.log(`${name}: ${result}`);
}
if (!process.env.RECORDINGS) rmSync(folder, { recursive: true });
process.exit(failed ? 1 : 0);
