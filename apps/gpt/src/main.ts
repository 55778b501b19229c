import { cpSync, existsSync, statSync } from "node:fs";
import { init, io, manualSeed } from "kindling";
import { type Flags, HELP, parseFlags } from "./flags.ts";
import { Gpt } from "./gpt.ts";
import { sample } from "./sample.ts";
import { readText, Vocabulary } from "./text.ts";
import { train } from "./train.ts";

const FORMAT = { format: "kindling-gpt", version: "1" };

async function trainAndSave(path: string, flags: Flags): Promise<void> {
  const text = readText(flags.file);
  const vocabulary = new Vocabulary(text);
  // A prompt that cannot be used fails now, not after training.
  vocabulary.encode(flags.prompt ?? "");
  manualSeed(flags.seed);
  const gpt = new Gpt(vocabulary.characters.length, flags);
  const loss = await train(gpt, text, vocabulary.encode(text), flags);
  const metadata = {
    ...FORMAT,
    size: JSON.stringify(gpt.size),
    characters: vocabulary.characters.join(""),
    prompt: /\S.{0,39}/u.exec(text)?.[0] ?? text,
  };
  if (existsSync(path)) {
    const earlier = `${flags.out}/earlier/${statSync(path).mtime.toISOString().replaceAll(":", "-")}`;
    cpSync(path, `${earlier}/model.safetensors`);
    console.log(`The earlier model is kept. To use it: pnpm gpt --sample --out ${earlier}`);
  }
  await io.saveSafetensors(path, gpt.stateDict(), { metadata });
  const guessing = Math.log(vocabulary.characters.length);
  console.log(`Validation loss: ${loss.toFixed(3)} (guessing gets ${guessing.toFixed(3)})\nModel: ${path}\n`);
}

async function loadAndSample(path: string, flags: Flags): Promise<void> {
  if (!existsSync(path)) throw new Error(`there is no ${path}. Train first, or give that run's --out.`);
  const { tensors, metadata } = await io.loadSafetensors(path);
  if (metadata.format !== FORMAT.format || metadata.version !== FORMAT.version) {
    throw new Error(`${path} is not a model that this program saved`);
  }
  const vocabulary = new Vocabulary(metadata.characters);
  const gpt = new Gpt(vocabulary.characters.length, JSON.parse(metadata.size));
  gpt.loadStateDict(tensors);
  const { prompt = metadata.prompt } = flags;
  const ids = sample(gpt, vocabulary.encode(prompt), flags.temperature);
  manualSeed(flags.seed);
  process.stdout.write(prompt);
  for (let i = 0; i < flags.length; i++) process.stdout.write(vocabulary.characters[(await ids.next()).value]);
  console.log();
}

try {
  const flags = parseFlags(process.argv.slice(2));
  if (flags.help) console.log(HELP);
  else {
    await init({ device: flags.device });
    const path = `${flags.out}/model.safetensors`;
    if (!flags.sample) await trainAndSave(path, flags);
    await loadAndSample(path, flags);
  }
} catch (error) {
  console.error(`gpt: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
