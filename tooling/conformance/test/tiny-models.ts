// Stand-ins for published models, and data in the few words that they know.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as io from "@kindling/io";

const FIXTURES = fileURLToPath(new URL("../../../packages/models/test/architectures/fixtures", import.meta.url));
const [FRUITS, ANIMALS] = [
  ["fig", "pear", "plum", "lime", "kiwi"],
  ["cat", "dog", "hen", "cow", "fox"],
];
const SPECIALS = ["<pad>", "<unk>", "</s>"];

/** Forty different texts of two words of one kind. */
export const ROWS = Array.from({ length: 40 }, (_, i) => {
  const words = i % 2 ? ANIMALS : FRUITS;
  return { text: `${words[(i >> 1) % 5]} ${words[Math.floor(i / 10)]}`, label: i % 2 ? "animal" : "fruit" };
});

/** A small random model that transformers wrote, with a tokenizer of whole words and an image processor. */
export function writeTinyModel(folder: string, name: string, changes = {}): string {
  cpSync(join(FIXTURES, name), folder, { recursive: true });
  const configPath = join(folder, "config.json");
  writeFileSync(configPath, JSON.stringify({ ...JSON.parse(readFileSync(configPath, "utf8")), ...changes }));
  const words = [...SPECIALS, ...FRUITS, ...ANIMALS, "fruit", "animal", "user:", "assistant:"];
  const tokenizer = {
    added_tokens: [],
    normalizer: null,
    pre_tokenizer: { type: "WhitespaceSplit" },
    model: {
      type: "WordPiece",
      unk_token: "<unk>",
      continuing_subword_prefix: "##",
      vocab: Object.fromEntries(words.map((word, id) => [word, id])),
    },
    post_processor: null,
    decoder: { type: "WordPiece", prefix: "##" },
  };
  const config = {
    tokenizer_class: "PreTrainedTokenizerFast",
    pad_token: "<pad>",
    unk_token: "<unk>",
    eos_token: "</s>",
  };
  writeFileSync(join(folder, "tokenizer.json"), JSON.stringify(tokenizer));
  writeFileSync(join(folder, "tokenizer_config.json"), JSON.stringify(config));
  writeFileSync(join(folder, "preprocessor_config.json"), JSON.stringify({ size: 16 }));
  return folder;
}

export const PAIRS = ROWS.map(({ text, label }) => ({ prompt: text, completion: label }));
export const CHATS = PAIRS.map(({ prompt, completion }) => ({
  messages: [
    { role: "user", content: prompt },
    { role: "assistant", content: completion },
  ],
}));

/** A small ResNet that takes three channels. */
export function writeTinyImageModel(folder: string): string {
  writeTinyModel(folder, "resnet-classes", { num_channels: 3 });
  const weights = join(folder, "model.safetensors");
  const { tensors } = io.decodeSafetensors(readFileSync(weights));
  const name = "resnet.embedder.embedder.convolution.weight";
  const data = Float32Array.from({ length: 3 * tensors[name].data.length }, (_, i) => Math.sin(i * i) / 10);
  tensors[name] = { dtype: "float32", shape: tensors[name].shape.with(1, 3), data };
  writeFileSync(weights, io.encodeSafetensors(tensors));
  return folder;
}
