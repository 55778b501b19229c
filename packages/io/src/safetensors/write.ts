import { type DType, type Quantization, type Shape, scope, Tensor, type TensorData } from "@kindling/tensor";
import { blocksOf, check, checkOptions, is, readBytes, sameNumbers } from "@kindling/tensor/internal";
import { storage } from "#storage";
import { quantizedBytes } from "../arrays/blocks.ts";
import { storedElements } from "../arrays/elements.ts";
import { checkHostArray, entriesOf, type HostArray, type Named } from "../arrays/host-array.ts";
import { quote } from "../errors.ts";
import { PIECE_ELEMENTS } from "../limits.ts";
import type { Write } from "../storage/file-storage.ts";
import { decodeSource } from "../storage/source.ts";
import { aboutTensor, IN_BLOCKS, layOut, type SafetensorsOptions, storedBytes } from "./header.ts";
import { INDEX_SUFFIX, inTurn, isShardOf, shardNames, shardsIn, splitPath } from "./shards.ts";

/** A tensor that is made when its turn comes to be written, and then freed. `make` runs in a scope. */
export interface LazyTensor {
  readonly dtype: DType;
  readonly shape: Shape;
  make(): Tensor;
}

export type Writable = Tensor | HostArray | LazyTensor;

export interface SaveSafetensorsOptions extends SafetensorsOptions {
  /** Tensors that take more than this go into several files beside `PATH.index.json`, as transformers writes them. */
  readonly maxShardBytes?: number;
  /** Stores quantised tensors as their blocks, which only Kindling reads. By default they are stored as float32. */
  readonly keepQuantized?: boolean;
}

const BLOCK_BYTES = 2 ** 22;
const OPTIONS = {
  metadata: is.optional(is.anything),
  maxShardBytes: is.optional(is.whole(1)),
  keepQuantized: is.boolean.default(false),
};

/** Writes a safetensors file, atomically and a piece at a time, with the values that the tensors have at the call. */
export async function saveSafetensors(
  path: string,
  tensors: Named<Writable>,
  options: SaveSafetensorsOptions = {},
): Promise<void> {
  check("saveSafetensors", "the path", path, is.string);
  if (path.endsWith(INDEX_SUFFIX)) {
    throw new Error(`saveSafetensors: ${path} names an index. Save to ${path.slice(0, -INDEX_SUFFIX.length)}`);
  }
  const { metadata, maxShardBytes = Infinity, keepQuantized } = checkOptions("", options, OPTIONS);
  // Tensors are values, so a handle of our own holds this moment's elements without a copy.
  const held = scope(() =>
    entriesOf(tensors).map(([name, value]): [string, Writable] => [name, aboutTensor(name, () => hold(value))]),
  );
  const handles = held.flatMap(([, value]) => (value instanceof Tensor ? [value.keep()] : []));
  try {
    await inTurn(path, () => writeShards(path, keepQuantized ? keepingBlocks(held) : held, metadata, maxShardBytes));
  } finally {
    for (const handle of handles) handle.dispose();
  }
}

/** A quantised tensor that is written as it is held. */
interface InBlocks extends Pick<Tensor, "dtype" | "shape"> {
  readonly [IN_BLOCKS]: Quantization;
  readonly source: Tensor;
}

type Entry = [name: string, value: Writable | InBlocks];

export function keepingBlocks(tensors: readonly [name: string, value: Writable][]): Entry[] {
  return tensors.map(([name, source]): Entry => {
    const blocks = source instanceof Tensor && blocksOf(source);
    return [name, blocks ? { dtype: source.dtype, shape: source.shape, [IN_BLOCKS]: blocks, source } : source];
  });
}

/** A file in blocks of `length` bytes, and a last one that may be shorter. Each is valid until the next is asked for. */
export async function* safetensorsBlocks(
  tensors: readonly Entry[],
  metadata: unknown,
  length: number,
): AsyncGenerator<Uint8Array> {
  const { header, size, ordered } = layOut(tensors, metadata);
  const block = new Uint8Array(Math.min(size, length));
  let filled = 0;
  for (const [name, value] of [["", { data: header, dtype: "uint8" }] as const, ...ordered]) {
    for await (const piece of piecesOf(name, value)) {
      for (let rest = storedElements(piece, value.dtype); rest.length > 0; ) {
        const count = Math.min(rest.length, block.length - filled);
        block.set(rest.subarray(0, count), filled);
        [rest, filled] = [rest.subarray(count), (filled + count) % block.length];
        if (filled === 0) yield block;
      }
    }
  }
  if (filled > 0) yield block.subarray(0, filled);
}

function hold(value: Writable): Writable {
  if (value instanceof Tensor) return value.detach();
  return typeof (value as LazyTensor)?.make === "function" ? value : checkHostArray(value as HostArray);
}

async function* piecesOf(
  name: string,
  value: Tensor | LazyTensor | InBlocks | { data: TensorData },
): AsyncGenerator<TensorData> {
  if (IN_BLOCKS in value) return yield* bytesOf(value);
  if (!(value instanceof Tensor || "make" in value)) return yield value.data;
  const whole = scope(() => {
    const made = value instanceof Tensor ? value : value.make();
    if (made.dtype === value.dtype && sameNumbers(made.shape, value.shape)) return made.detach();
    throw new Error(
      `tensor ${quote(name)} was to be ${value.dtype} [${value.shape}], and is ${made.dtype} [${made.shape}]`,
    );
  });
  yield* elementsOf(whole);
}

/** Reads a view a few rows at a time, as flattening it could copy it whole. It then frees it. */
async function* elementsOf(view: Tensor): AsyncGenerator<TensorData> {
  try {
    if (view.numel() <= PIECE_ELEMENTS) return yield await view.data();
    const [length] = view.shape;
    const rows = Math.floor((PIECE_ELEMENTS * length) / view.numel());
    for (let start = 0; start < length; start += rows || 1)
      yield* elementsOf(rows > 0 ? view.narrow(0, start, Math.min(rows, length - start)) : view.select(0, start));
  } finally {
    view.dispose();
  }
}

async function* bytesOf({ source, [IN_BLOCKS]: blocks }: InBlocks): AsyncGenerator<Uint8Array> {
  const count = quantizedBytes(blocks, source.numel());
  for (let start = 0; start < count; start += BLOCK_BYTES)
    yield readBytes(source, start, Math.min(BLOCK_BYTES, count - start));
}

function writeFile(path: string, tensors: readonly Entry[], metadata: unknown): Promise<void> {
  return storage.write(path, async (write: Write) => {
    let position = 0;
    for await (const block of safetensorsBlocks(tensors, metadata, BLOCK_BYTES)) {
      await write(block, position);
      position += block.length;
    }
  });
}

/** The index is written last, and no shard of the old index is touched before: a kill leaves one whole set. */
async function writeShards(path: string, tensors: readonly Entry[], metadata: unknown, limit: number): Promise<void> {
  const shards: Entry[][] = [];
  let [room, total] = [-1, 0];
  for (const entry of tensors) {
    const bytes = storedBytes(entry[1]);
    if (bytes > room) [room, shards[shards.length]] = [limit, []];
    shards[shards.length - 1].push(entry);
    [room, total] = [room - bytes, total + bytes];
  }
  const [[folder, name], index] = [splitPath(path), path + INDEX_SUFFIX];
  const old = await decodeSource(index, (bytes) => shardsIn(new TextDecoder().decode(bytes))).catch((): string[] => []);
  if (shards.length <= 1) {
    await writeFile(path, tensors, metadata);
    if (old.length > 0 || limit < Infinity) await storage.remove(index);
  } else {
    const names = shardNames(name, shards.length, old);
    for (const [i, shard] of shards.entries()) await writeFile(folder + names[i], shard, metadata);
    const map = Object.fromEntries(shards.flatMap((shard, i) => shard.map(([key]) => [key, names[i]])));
    const text = JSON.stringify({ metadata: { total_size: total }, weight_map: map }, null, 2);
    await storage.write(index, new TextEncoder().encode(text));
    await storage.remove(path);
  }
  // An index may have been copied or edited, and list files that no save to this path wrote.
  for (const each of old) if (isShardOf(name, each)) await storage.remove(folder + each);
}
