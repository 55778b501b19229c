// transformers.js is large, and so is no dependency: TRANSFORMERS_JS names a project in which it is installed.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { type Job, takeTurns, tokensOf } from "./job.ts";

const job: Job = JSON.parse(process.argv[2]);
const { AutoModelForCausalLM, Tensor } = createRequire(resolve(String(process.env.TRANSFORMERS_JS), "package.json"))(
  "@huggingface/transformers",
);
const model = await AutoModelForCausalLM.from_pretrained(job.model, {
  dtype: { float32: "fp32", bfloat16: "fp16", int8: "q8", int4: "q4" }[job.weights ?? "float32"],
  session_options: { intraOpNumThreads: job.threads },
});
const row = (values: number[]): unknown => new Tensor("int64", BigInt64Array.from(values, BigInt), [1, job.length]);
const [prompt] = tokensOf(job);
const inputs = { input_ids: row(prompt), attention_mask: row(prompt.map(() => 1)) };
await takeTurns(job.count, async () => {
  const { dims } = await model.generate({
    ...inputs,
    max_new_tokens: job.count,
    min_new_tokens: job.count,
    do_sample: false,
  });
  if (dims[1] !== job.length + job.count) throw new Error(`it made ${dims[1] - job.length} tokens, not ${job.count}`);
});
