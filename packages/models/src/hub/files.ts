import { openSafetensors, type Source, storage } from "@kindling/io";
import { decodeSource, openTorch, shardsIn, type WeightsFile } from "@kindling/io/internal";
import { check, is } from "@kindling/tensor/internal";
import { platform } from "#hub";
import { checkPath, encodePath, type HubOptions, type Place, readBody, request } from "./hub.ts";

export { HUB_OPTIONS, type HubOptions } from "./hub.ts";

const HUB_NAME = /^(?!.*(\.\.|--))(\w[\w.-]*\/)?\w[\w.-]*$/;

/** The files of one model, wherever they are. A name such as `1_Pooling/config.json` is within its folder. */
export class ModelFiles {
  /** The name on the hub, the address, or the folder's full path. */
  readonly name: string;
  readonly #place: Place;

  constructor(name: string, place: Place) {
    this.name = name;
    this.#place = place;
  }

  /** Downloads the file if need be. Null if the model has none. */
  async find(file: string): Promise<Source | null> {
    try {
      return await this.#place.find(checkPath("the file", file));
    } catch (cause) {
      if (!(cause instanceof Error) || /^(Abort|Timeout)Error$/.test(cause.name)) throw cause;
      throw new Error(`cannot get ${file} of ${this.name}: ${cause.message}`, { cause });
    }
  }

  async text(file: string): Promise<string | null> {
    const source = await this.find(file);
    return source && decodeSource(source, (bytes) => new TextDecoder().decode(bytes));
  }

  async json<T = Record<string, unknown>>(file: string): Promise<T | null> {
    const text = await this.text(file);
    try {
      return text === null ? null : JSON.parse(text.replace(PYTHON_NUMBERS, asJson));
    } catch (cause) {
      throw new Error(`${file} of ${this.name} is not valid JSON: ${(cause as Error).message}`, { cause });
    }
  }

  /** The error to throw for a file that is needed. */
  missing(file: string): Error {
    const { doubt } = this.#place;
    return new Error(doubt ? `cannot get ${file} of ${this.name}: ${doubt}` : `${this.name} has no ${file}`);
  }
}

/** Python writes numbers that JSON lacks. It indents, so such a value ends its line, which no text does. */
const PYTHON_NUMBERS = /(?<= )(NaN|-?Infinity)(?=,?\r?\n)/g;

function asJson(number: string): string {
  return number === "NaN" ? "null" : number.replace("Infinity", "1e999");
}

/** `name` is a folder, the address of one on the web, or else a model on the hub. */
export async function modelFiles(name: string, options: HubOptions = {}): Promise<ModelFiles> {
  check("fromPretrained", "the name", name, is.text);
  const folder = await platform.folder(name);
  if (folder) return new ModelFiles(folder, inFolder(folder));
  if (/\.zip$/i.test(name)) throw new Error(`${name} is a zip file. Unpack it, and give the folder.`);
  const url = platform.url(name);
  if (url) return new ModelFiles(url, onTheWeb(url, options));
  if (!HUB_NAME.test(name))
    throw new Error(`${name} is no folder, nor a name on the hub such as openai-community/gpt2`);
  checkPath("the revision", options.revision ?? "main");
  return new ModelFiles(name, platform.hub(name, options));
}

/** The files that hold one of `wanted`: an adapter's own if it has any of them, and else those of its base. */
export async function filesWith(wanted: readonly string[], name: string, options: HubOptions): Promise<ModelFiles> {
  const files = await modelFiles(name, options);
  for (const file of wanted) if (await files.find(file)) return files;
  const adapter = await files.json<{ base_model_name_or_path?: string; revision?: string }>("adapter_config.json");
  const base = adapter?.base_model_name_or_path;
  return base ? modelFiles(base, { ...options, revision: adapter.revision ?? undefined }) : files;
}

/** Opens `STEM.safetensors` or its shards, or else the same weights as `torch.save` wrote them. The caller closes it. */
export async function openWeights(files: ModelFiles, stem = "model"): Promise<WeightsFile> {
  const found = await findWeights(files, stem);
  if (!found) throw files.missing(`${stem}.safetensors or ${torchName(stem)}`);
  const { format, name, source } = found;
  const shards = name.endsWith(".json") ? [] : [source];
  for (const shard of shards.length > 0 ? [] : shardsIn((await files.text(name)) as string, format)) {
    const file = await files.find(stem.replace(/[^/]*$/, "") + shard);
    if (!file) throw files.missing(shard);
    shards.push(file);
  }
  return format === "bin" ? openTorch(shards) : openSafetensors(shards.length === 1 ? shards[0] : shards);
}

/** The file of a model's weights, or the index of its shards. */
export async function findWeights(
  files: ModelFiles,
  stem = "model",
): Promise<{ format: "safetensors" | "bin"; name: string; source: Source } | null> {
  for (const format of ["safetensors", "bin"] as const) {
    const whole = format === "bin" ? torchName(stem) : `${stem}.safetensors`;
    for (const name of [whole, `${whole}.index.json`]) {
      const source = await files.find(name);
      if (source) return { format, name, source };
    }
  }
  return null;
}

function torchName(stem: string): string {
  return `${stem.replace(/\bmodel$/, "pytorch_model")}.bin`;
}

export function saveText(path: string, text: string): Promise<void> {
  return storage.write(path, new TextEncoder().encode(text));
}

export function saveJson(path: string, value: unknown): Promise<void> {
  return saveText(path, `${JSON.stringify(value, null, 2)}\n`);
}

function inFolder(folder: string): Place {
  return {
    async find(file: string): Promise<string | null> {
      const path = `${folder}/${file}`;
      const at = path.lastIndexOf("/");
      return (await storage.list(path.slice(0, at))).some(({ name }) => name === path.slice(at + 1)) ? path : null;
    },
  };
}

/** It is left to the platform's own cache, and never gets the hub's token. */
function onTheWeb(url: string, options: HubOptions): Place {
  return {
    async find(file: string): Promise<Blob | null> {
      const response = await request(`${url.replace(/\/$/, "")}/${encodePath(file)}`, {}, { signal: options.signal });
      // Servers of single-page apps answer with the page where there is no file.
      const isPage = response.headers.get("content-type")?.startsWith("text/html");
      return response.ok && !isPage ? readBody(response, file, options) : null;
    },
  };
}
