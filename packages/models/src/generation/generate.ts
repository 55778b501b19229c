import type { Module } from "@kindling/nn";
import { compile, type Device, noGrad, rand, scope, type Tensor, tensor } from "@kindling/tensor";
import { nextMacrotask, replayWherePossible, type Steadiness, withSettings } from "@kindling/tensor/internal";
import { GenerationCache } from "../blocks/cache.ts";
import type { GenerationSettings } from "./options.ts";
import { chooseToken } from "./sampling.ts";
import { isSteady } from "./steady.ts";

/** A decoder's inputs for the tokens that it has not seen yet. */
export interface Step {
  readonly tokens: Tensor;
  readonly positionIds: Tensor;
  /** For all of the cache's positions. Absent if no row is padded. */
  readonly mask: Tensor | undefined;
  readonly cache: GenerationCache;
}

export interface Decoder {
  /** What runs in eval mode. */
  readonly model: Module;
  readonly device: Device;
  /** The logits that follow the last of the tokens, as `[batch, 1, vocabulary]`. */
  next(step: Step): Tensor;
}

/** Caches come in multiples of this, so that calls with prompts of different lengths share the plan for a token. */
const CACHE_STEP = 64;
/** A cache has room for this many new tokens, or as many as it starts with. Most texts end long before their limit. */
const LEAST_ROOM = 512;

/** What one call for a model leaves to the next. Each still runs the model's JavaScript, for its prompt and a token. */
const steadiness = new WeakMap<Module, Steadiness>();

interface Row {
  readonly prompt: readonly number[];
  readonly made: number[];
  readonly seen: Set<number>;
  done: boolean;
}

/** Continues each prompt, and gives the new tokens. */
export async function generate(
  decoder: Decoder,
  prompts: readonly (readonly number[])[],
  settings: GenerationSettings,
): Promise<number[][]> {
  const rows = prompts.map((prompt): Row => ({ prompt, made: [], seen: new Set(prompt), done: false }));
  let left = settings.maxNewTokens;
  // When a cache is full, a larger one reads all the tokens so far, which takes far less time than making them did.
  while (left > 0 && !rows.every(({ done }) => done)) left -= await fillCache(decoder, rows, left, settings);
  return rows.map(({ made }) => made);
}

/** Adds up to `most` tokens to the rows, on one cache, and says how many. */
async function fillCache(
  { model, device, next }: Decoder,
  rows: readonly Row[],
  most: number,
  settings: GenerationSettings,
): Promise<number> {
  const texts = rows.map(({ prompt, made }) => [...prompt, ...made]);
  const length = Math.max(...texts.map((text) => text.length));
  const count = Math.min(most, Math.max(LEAST_ROOM, length));
  const cache = new GenerationCache(CACHE_STEP * Math.ceil((length + count) / CACHE_STEP));
  // Padding goes on the left, so that all rows end at one position.
  const paddings = texts.map((text) => length - text.length);
  const upload = (values: number[][]): Tensor => tensor(values, { dtype: "int32", device });
  const mask = paddings.some(Boolean)
    ? upload(paddings.map((padding) => Array(cache.maxLength).fill(1).fill(0, 0, padding)))
    : undefined;
  const modules = model.modules();
  const forward = (tokens: Tensor, positionIds: Tensor): Tensor[] => {
    const logits = evaluating(modules, () => next({ tokens, positionIds, mask, cache }));
    if (cache.isUnused) throw new Error("generate: the architecture's forward does not use the cache that it is given");
    return settings.temperature > 0 ? [logits, rand([rows.length], { device })] : [logits];
  };
  const steady = steadiness.get(model) ?? {};
  steadiness.set(model, steady);
  const forToken = modules.every(isSteady) ? replayWherePossible(forward, steady) : compile(forward);
  const step = (tokens: number[][], start: number): Tensor[] => {
    const positions = tokens.map((row, i) => row.map((_, j) => Math.max(0, start + j - paddings[i])));
    return scope(() => (start === 0 ? compile(forward) : forToken)(upload(tokens), upload(positions)));
  };

  try {
    let tokens = texts.map((text, i) => [...Array(paddings[i]).fill(text[0]), ...text]);
    for (let i = 0; i < count && !rows.every(({ done }) => done); i++) {
      settings.signal?.throwIfAborted();
      const [logits, randoms] = await Promise.all(step(tokens, length + i - tokens[0].length).map(readOnce));
      await extend(rows, logits, randoms, settings);
      tokens = rows.map(({ made }) => made.slice(-1));
      // On the CPU nothing else would let a page paint, or a timer abort.
      await nextMacrotask();
    }
    return count;
  } finally {
    cache.dispose();
    mask?.dispose();
  }
}

/** Gives each row that has not ended its next token. */
async function extend(
  rows: readonly Row[],
  logits: Float32Array,
  randoms: Float32Array | undefined,
  settings: GenerationSettings,
): Promise<void> {
  const size = logits.length / rows.length;
  for (const [i, row] of rows.entries()) {
    if (row.done) continue;
    const token = chooseToken(logits.subarray(i * size, (i + 1) * size), row.seen, settings, randoms?.[i] ?? 0);
    row.made.push(token);
    row.seen.add(token);
    row.done = settings.stopTokens.includes(token);
    await settings.onToken?.(token, i);
  }
}

/** Runs `fn` without gradients or dropout, and leaves the modes as they were for whatever runs between two tokens. */
export function evaluating<R>(modules: readonly Module[], fn: () => R): R {
  const training = modules.filter((module) => module.training);
  const setTo = (mode: boolean) => (): void => {
    for (const module of training) module.training = mode;
  };
  return withSettings(setTo(false), setTo(true), () => noGrad(fn));
}

function readOnce(result: Tensor): Promise<Float32Array> {
  return (result.data() as Promise<Float32Array>).finally(() => result.dispose());
}

/** The rows of `inputIds`, without their padding. */
export async function promptsOf(inputIds: Tensor, attentionMask?: Tensor): Promise<number[][]> {
  const read = (): Promise<unknown>[] => [inputIds, attentionMask?.ne(0)].map(async (each) => each?.toArray());
  const [rows, mask] = (await Promise.all(scope(read))) as [number[][], number[][]?];
  const prompts = rows.map((row, i) => row.filter((_, j) => mask?.[i][j] !== 0));
  const empty = prompts.findIndex(({ length }) => length === 0);
  if (empty >= 0) throw new RangeError(`generate: row ${empty} is all padding, so there is nothing to continue`);
  return prompts;
}
