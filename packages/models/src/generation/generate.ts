import type { Module } from "@kindling/nn";
import { compile, type Device, noGrad, rand, scope, type Tensor, tensor } from "@kindling/tensor";
import { nextMacrotask } from "@kindling/tensor/internal";
import { GenerationCache } from "../blocks/cache.ts";
import type { GenerationSettings } from "./options.ts";
import { chooseToken } from "./sampling.ts";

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

/** Continues each prompt, and gives the new tokens. */
export async function generate(
  { model, device, next }: Decoder,
  prompts: readonly (readonly number[])[],
  settings: GenerationSettings,
): Promise<number[][]> {
  const { maxNewTokens, stopTokens, signal, onToken } = settings;
  const length = Math.max(...prompts.map((prompt) => prompt.length));
  const cache = new GenerationCache(CACHE_STEP * Math.ceil((length + maxNewTokens) / CACHE_STEP));
  const rows = prompts.map((prompt) => ({
    padding: length - prompt.length,
    seen: new Set(prompt),
    made: [] as number[],
    done: false,
  }));
  const upload = (values: number[][]): Tensor => tensor(values, { dtype: "int32", device });
  const mask = rows.some(({ padding }) => padding > 0)
    ? upload(rows.map(({ padding }) => Array(cache.maxLength).fill(1).fill(0, 0, padding)))
    : undefined;
  const modules = model.modules();
  const step = compile((tokens: number[][], start: number): Tensor[] => {
    const positions = rows.map(({ padding }, i) => tokens[i].map((_, j) => Math.max(0, start + j - padding)));
    const logits = evaluating(modules, () =>
      next({ tokens: upload(tokens), positionIds: upload(positions), mask, cache }),
    );
    if (cache.isUnused) throw new Error("generate: the architecture's forward does not use the cache that it is given");
    return settings.temperature > 0 ? [logits, rand([rows.length], { device })] : [logits];
  });

  try {
    // Padding goes on the left, so that all rows end at one position.
    let tokens = prompts.map((prompt, i) => [...Array(rows[i].padding).fill(prompt[0]), ...prompt]);
    for (let count = 0; count < maxNewTokens && !rows.every(({ done }) => done); count++) {
      signal?.throwIfAborted();
      const [logits, randoms] = await Promise.all(step(tokens, length + count - tokens[0].length).map(readOnce));
      const size = logits.length / rows.length;
      for (const [i, row] of rows.entries()) {
        if (row.done) continue;
        const token = chooseToken(logits.subarray(i * size, (i + 1) * size), row.seen, settings, randoms?.[i]);
        row.made.push(token);
        row.seen.add(token);
        row.done = stopTokens.includes(token);
        await onToken?.(token, i);
      }
      tokens = rows.map(({ made }) => made.slice(-1));
      // On the CPU nothing else would let a page paint, or a timer abort.
      await nextMacrotask();
    }
    return rows.map(({ made }) => made);
  } finally {
    cache.dispose();
    mask?.dispose();
  }
}

/** Runs `fn` without gradients or dropout, and leaves the modes as they were for whatever runs between two tokens. */
export function evaluating<R>(modules: readonly Module[], fn: () => R): R {
  const training = modules.filter((module) => module.training);
  for (const module of training) module.training = false;
  try {
    return noGrad(fn);
  } finally {
    for (const module of training) module.training = true;
  }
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
