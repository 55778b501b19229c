import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { adapterVariables } from "@kindling/adapters";
import { repository } from "@kindling/checks/workspace";
import { CHATS, writeTinyImageModel, writeTinyModel } from "@kindling/conformance/tiny-models";

const requireFrom = (id: string) => createRequire(join(repository, "packages", id, "package.json"));

/** A module that gives Node a `navigator.gpu`, since the installed project has no `webgpu`. */
export const softwareGpu = () =>
  `data:text/javascript,${encodeURIComponent(`
    Object.assign(process.env, ${JSON.stringify(adapterVariables("swiftshader"))});
    const { create } = await import("${pathToFileURL(requireFrom("backend-webgpu").resolve("webgpu"))}");
    globalThis.navigator ??= {};
    navigator.gpu = create([]);`)}`;

/** The files that the manual's samples name. A folder with a published model's name holds a tiny one of its family. */
export async function writeUsersFiles(folder: string) {
  const at = (path: string) => join(folder, path);
  writeTinyModel(at("sentence-transformers/all-MiniLM-L6-v2"), "sentences");
  writeTinyModel(at("distilbert/distilbert-base-uncased"), "distilbert-masked");
  writeTinyModel(at("distilbert/distilgpt2"), "gpt2");
  const chat = writeTinyModel(at("HuggingFaceTB/SmolLM2-135M-Instruct"), "llama");
  const template = "{% for m in messages %}{{ m.role }}: {{ m.content }} </s> {% endfor %}";
  writeFileSync(join(chat, "chat_template.jinja"), `${template}{% if add_generation_prompt %}assistant: {% endif %}`);
  for (const name of ["microsoft/resnet-18", "microsoft/resnet-50"]) writeTinyImageModel(at(name));

  cpSync(join(repository, "packages/io/test/torch/lightning.ckpt"), at("last.ckpt"));
  cpSync(join(repository, "docs/tickets.csv"), at("tickets.csv"));
  writeFileSync(at("chats.jsonl"), CHATS.map((row) => JSON.stringify(row)).join("\n"));

  const sharp = requireFrom("data")("sharp");
  const picture = (path: string, r: number, b: number) =>
    sharp({ create: { width: 24, height: 24, channels: 3, background: { r, g: 0, b } } }).toFile(at(path));
  await picture("cat.jpg", 200, 0);
  for (const [i, pets] of ["pets/train/cat", "pets/train/dog", "pets/val/cat", "pets/val/dog"].entries()) {
    mkdirSync(at(pets), { recursive: true });
    for (let k = 0; k < 10; k++) await picture(`${pets}/${k}.png`, i % 2 ? 0 : 200, 20 * k);
  }
}
