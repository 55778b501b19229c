import type { Tensor } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import { storage } from "#storage";
import { type HostArray, type LoadOptions, sizeOf } from "../arrays/host-array.ts";
import { loadStored, readStored, type Stored } from "../arrays/stored.ts";
import { quote } from "../errors.ts";
import type { OpenFile } from "../storage/file-storage.ts";
import { about, decodeSource, openSource, type Source } from "../storage/source.ts";
import { headerEnd, LENGTH_BYTES, parseHeader, type Safetensors, type TensorEntry } from "./header.ts";
import { INDEX_SUFFIX, shardsIn, splitPath } from "./shards.ts";

/** An open safetensors file, or all the shards of one. Tensors are read when they are asked for. */
export class SafetensorsFile {
  /** Empty if the file has none. */
  readonly metadata: Record<string, string> = {};
  readonly #entries = new Map<string, Stored>();
  readonly #files: OpenFile[] = [];

  /** What it holds, by name. */
  get entries(): ReadonlyMap<string, TensorEntry> {
    return this.#entries;
  }

  /** Takes over a file, and checks its header. */
  async add(file: OpenFile): Promise<this> {
    this.#files.push(file);
    const end = headerEnd(await file.read(0, Math.min(file.size, LENGTH_BYTES + 1)), file.size);
    const { tensors, metadata } = parseHeader(await file.read(0, end), file.size);
    Object.defineProperties(this.metadata, Object.getOwnPropertyDescriptors(metadata));
    for (const [name, entry] of Object.entries(tensors)) {
      if (this.#entries.has(name)) throw new Error(`another shard also holds the tensor ${quote(name)}`);
      this.#entries.set(name, { ...entry, file });
    }
    return this;
  }

  /** One tensor in ordinary memory, or with `rows` a range of its first dimension. */
  async read(
    name: string,
    options: { readonly rows?: readonly [start: number, end: number] } = {},
  ): Promise<HostArray> {
    const stored = this.#entry(name);
    const { dtype, shape } = stored;
    const { rows } = checkOptions("read", options, { rows: is.optional(is.listOf(is.whole(0, shape[0] ?? 0), 2)) });
    if (!rows) return { dtype, shape, data: await readStored(name, stored, 0, sizeOf(shape)) };
    const part = [Math.max(0, rows[1] - rows[0]), ...shape.slice(1)];
    return { dtype, shape: part, data: await readStored(name, stored, rows[0] * sizeOf(shape.slice(1)), sizeOf(part)) };
  }

  /** Puts one tensor on a device, a piece at a time. */
  async load(name: string, options: LoadOptions = {}): Promise<Tensor> {
    return (await this.loadAll([name], options))[name];
  }

  /** Puts several tensors on a device. All are allocated first, so that what does not fit fails at once. */
  async loadAll(names: readonly string[], options: LoadOptions): Promise<Record<string, Tensor>> {
    const tensors = await loadStored(
      names.map((name) => [name, this.#entry(name)]),
      options,
    );
    return Object.fromEntries(names.map((name, i) => [name, tensors[i]]));
  }

  async close(): Promise<void> {
    await Promise.all(this.#files.splice(0).map((file) => file.close()));
  }

  #entry(name: string): Stored {
    const entry = this.#entries.get(name);
    if (!entry) throw new Error(`the file has no tensor ${quote(name)}`);
    return entry;
  }
}

/** Opens a safetensors file, or shards by a list, their path or their `.index.json`, and checks the headers. */
export async function openSafetensors(source: Source | readonly Source[]): Promise<SafetensorsFile> {
  const opened = new SafetensorsFile();
  try {
    const { shards, listed } = await shardsOf(source);
    for (const shard of shards) {
      const file = await openSource(shard);
      await about(shard, () => opened.add(file));
    }
    const missing = listed.find((name) => !opened.entries.has(name));
    if (missing !== undefined) throw new Error(`${source}: no shard holds ${quote(missing)}, which the index lists`);
    return opened;
  } catch (error) {
    await opened.close();
    throw error;
  }
}

/** Puts all the tensors of what `openSafetensors` takes on a device. If that fails, none stays there. */
export async function loadSafetensors(
  source: Source | readonly Source[],
  options: LoadOptions = {},
): Promise<Safetensors<Tensor>> {
  const file = await openSafetensors(source);
  const load = (): Promise<Record<string, Tensor>> => file.loadAll([...file.entries.keys()], options);
  return { tensors: await about(source as Source, load).finally(() => file.close()), metadata: file.metadata };
}

/** The files to open, and the tensors that their index lists. */
async function shardsOf(source: Source | readonly Source[]): Promise<{ shards: Source[]; listed: string[] }> {
  const index = typeof source === "string" && (source.endsWith(INDEX_SUFFIX) ? source : await indexInPlaceOf(source));
  if (!index) return { shards: [source].flat(), listed: [] };
  return decodeSource(index, (bytes) => {
    const text = new TextDecoder().decode(bytes);
    const shards = shardsIn(text).map((name) => splitPath(index)[0] + name);
    return { shards, listed: Object.keys(JSON.parse(text).weight_map) };
  });
}

/** The index that a save to this path left, if it wrote shards. A file at the path itself comes first. */
async function indexInPlaceOf(path: string): Promise<string | undefined> {
  const index = path + INDEX_SUFFIX;
  if (!(await storage.readStart(index, 0).catch(() => null))) return undefined;
  const [folder, name] = splitPath(path);
  return (await storage.list(folder || ".")).some((file) => file.name === name) ? undefined : index;
}
