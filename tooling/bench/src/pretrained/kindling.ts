import { compile, init, optim, type Tensor, tensor } from "kindling";
import { AutoModelForCausalLM, AutoModelForSequenceClassification, lora } from "kindling/models";
import { type Job, report, takeTurns, tokensOf } from "./job.ts";

const job: Job = JSON.parse(process.argv[2]);
const { task, batch, length, count, weights, device, threads, native } = job;
await init(device === "webgpu" ? { device } : { device: "cpu", threads, native });
const inputIds = tensor(tokensOf(job), { dtype: "int32" });

if (task === "generate") {
  const model = await AutoModelForCausalLM.fromPretrained(job.model, { weights });
  await takeTurns(count, () => model.generate({ inputIds }, { maxNewTokens: count, eosTokenId: [] }));
} else {
  const model =
    task === "lora"
      ? lora.apply(await AutoModelForCausalLM.fromPretrained(job.model, { weights }), { r: 8, alpha: 16 })
      : await AutoModelForSequenceClassification.fromPretrained(job.model, { onNewHead: (): void => {} });
  const labels = task === "lora" ? inputIds : inputIds.select(1, 0).remainder(2);
  const inputs = { inputIds, attentionMask: inputIds.ne(0), labels };
  const optimizer = new optim.AdamW(model.train().parameters(), { lr: 2e-5 });
  const step = compile((): Tensor => {
    const { loss } = model.forward(inputs);
    loss.backward();
    optimizer.step();
    optimizer.zeroGrad();
    return loss;
  });
  await report(batch * length, count, () => step().item());
}
