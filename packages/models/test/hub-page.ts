import { createCpuBackend } from "@kindling/backend-cpu";
import { loadSafetensors, saveSafetensors } from "@kindling/io";
import { arange, useBackend } from "@kindling/tensor";
import { AutoTokenizer } from "../src/index.ts";

/** Encodes with a tokenizer from the hub or an address, and again with a copy in the private file system. */
export async function encode(name: string, endpoint: string, text: string) {
  const tokenizer = await AutoTokenizer.fromPretrained(name, { endpoint });
  await tokenizer.savePretrained("saved/tokenizer");
  return [tokenizer, await AutoTokenizer.fromPretrained("saved/tokenizer")].map((each) => each.encode(text));
}

/** Whether a tensor of several pieces comes back from the private file system. */
export async function streams() {
  useBackend(await createCpuBackend({ threads: 1 }));
  const large = arange(2_500_000, { dtype: "int32" });
  await saveSafetensors("saved/large.safetensors", { large });
  return (await loadSafetensors("saved/large.safetensors")).tensors.large.eq(large).all().item();
}
