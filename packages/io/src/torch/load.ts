import type { Tensor } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import { ELEMENT_TYPES } from "../arrays/elements.ts";
import { LOAD_OPTIONS, type LoadOptions, sizeOf } from "../arrays/host-array.ts";
import { loadStored, type Stored } from "../arrays/stored.ts";
import { explaining, quote, UnsupportedArray } from "../errors.ts";
import { checkSize, mostTorchBytes } from "../limits.ts";
import type { SafetensorsFile } from "../safetensors/read.ts";
import type { OpenFile } from "../storage/file-storage.ts";
import { about, openSource, type Source } from "../storage/source.ts";
import { openArchive } from "./archive.ts";
import { type Contents, contentsOf, itemsOf, type Place, put, where } from "./contents.ts";
import { spanOf, storedOf } from "./tensors.ts";

export interface LoadTorchOptions extends LoadOptions {
  /** Reads only this entry of the saved dict, such as the `"state_dict"` of a Lightning checkpoint. */
  readonly key?: string;
}

/** Tensors by name, which are read when they are asked for. */
export type WeightsFile = Pick<SafetensorsFile, "entries" | "metadata" | "load" | "close">;

/** A tensor, and all the places that have that same view of one storage. */
type Shared = readonly [stored: Stored, places: Place[]];

/**
 * Reads what `torch.save` wrote, and runs no code. Dicts become objects, and lists and tuples arrays. Any other object
 * is refused by name. Where the weights are in a dict of their own, an object outside it throws only when it is read.
 */
export async function loadTorch<T = Record<string, Tensor>>(
  source: Source,
  options: LoadTorchOptions = {},
): Promise<T> {
  const { key, ...how } = checkOptions("loadTorch", options, { ...LOAD_OPTIONS, key: is.optional(is.string) });
  const file = await openSource(source);
  const loaded: Tensor[] = [];
  const load = async (): Promise<T> => {
    const { contents, tensors } = await inspect(file, key);
    for (const [stored, places] of tensors) {
      try {
        loaded.push(...(await loadStored([[places[0].path, stored]], how)));
        for (const place of places) put(place, loaded.at(-1));
      } catch (error) {
        const { cause } = error as Error;
        if (!(cause instanceof UnsupportedArray)) throw error;
        for (const place of places) contents.refused.push([place, cause.message]);
      }
    }
    checkRefused(contents);
    leaveOut(contents.refused);
    return contents.result.value as T;
  };
  try {
    return await about(source, load);
  } catch (error) {
    for (const tensor of loaded) tensor.dispose();
    throw error;
  } finally {
    await file.close();
  }
}

/** Opens a state dict, or the shards of one. */
export async function openTorch(shards: readonly Source[]): Promise<WeightsFile> {
  const entries = new Map<string, Stored>();
  const files: OpenFile[] = [];
  const close = async (): Promise<void> => void (await Promise.all(files.splice(0).map((file) => file.close())));
  const add = async (file: OpenFile): Promise<void> => {
    files.push(file);
    for (const [stored, places] of (await inspect(file)).tensors) {
      for (const { path } of places) {
        if (entries.has(path)) throw new Error(`another shard also holds the tensor ${quote(path)}`);
        entries.set(path, stored);
      }
    }
  };
  const load = async (name: string, options: LoadOptions = {}): Promise<Tensor> => {
    const stored = entries.get(name);
    if (!stored) throw new Error(`the file has no tensor ${quote(name)}`);
    return (await loadStored([[name, stored]], options))[0];
  };
  try {
    for (const shard of shards) {
      const file = await openSource(shard);
      await about(shard, () => add(file));
    }
  } catch (error) {
    await close();
    throw error;
  }
  return { entries, metadata: {}, load, close };
}

/** Checks all that can be checked without reading the tensors' elements. */
async function inspect(file: OpenFile, key?: string | null): Promise<{ contents: Contents; tensors: Shared[] }> {
  const { root, storages } = await openArchive(file);
  const contents = key == null ? contentsOf(root) : contentsOf(entryOf(root, key), key);
  checkRefused(contents);
  const tensors = new Map<string, Shared>();
  let total = 0;
  for (const [place, view] of contents.tensors) {
    const id = JSON.stringify(view);
    if (!tensors.has(id)) {
      // Reading past elements takes time too, though much less.
      total += Math.max(sizeOf(view.shape), spanOf(view) / 16) * ELEMENT_TYPES[view.storedAs].bytes;
      checkSize("its tensors, which overlap or repeat elements,", total, mostTorchBytes(file.size));
      tensors.set(id, [await explaining(where(place), async () => storedOf(view, await storages(view.key))), []]);
    }
    tensors.get(id)?.[1].push(place);
  }
  return { contents, tensors: [...tensors.values()] };
}

function entryOf(root: unknown, key: string): unknown {
  const items = itemsOf(root);
  if (!(items instanceof Map)) throw new Error(`it is not a dict, so it has no ${quote(key)}`);
  if (items.has(key)) return items.get(key);
  throw new Error(`it has no ${quote(key)}, but ${quote([...items.keys()].slice(0, 20).map(String))}`);
}

/** Nothing may be missing from a state dict. That is the whole file, unless the file has tensors further in. */
function checkRefused({ tensors, refused }: Contents): void {
  const isFlat = tensors.every(([{ depth }]) => depth <= 1);
  const fatal = refused.find(([{ path }]) => isFlat || /^state_dict($|\.)/.test(path));
  if (!fatal) return;
  const advice = fatal[0].path ? "" : ". Save model.state_dict() instead.";
  throw new Error(`${where(fatal[0])}: ${fatal[1]}${advice}`);
}

function leaveOut(refused: Contents["refused"]): void {
  const reasonOf = ([place, reason]: Contents["refused"][number]): string => `${where(place)}: ${reason}`;
  const more = refused.length > 1 ? `; and ${refused.length - 1} more` : "";
  if (refused.length > 0) console.warn(`kindling: leaving out ${reasonOf(refused[0])}${more}`);
  for (const each of refused) {
    Object.defineProperty(each[0].holder, each[0].key, {
      enumerable: false,
      get(): never {
        throw new Error(reasonOf(each));
      },
    });
  }
}
