import { Random } from "@kindling/data";
import * as k from "@kindling/tensor";
import { expect } from "vitest";
import { BACKENDS } from "../src/node/backends.ts";

/** The widest heads take a software adapter long to compile, so only later seeds have them. */
const WIDE_FROM = 20;

/** One call with random sizes, layouts, masks and wanted gradients. Its lengths fall on both sides of a tile's. */
function randomCall(seed: number): { description: string; run(): k.Tensor[] } {
  const random = new Random(seed);
  const pick = <T>(...choices: T[]) => choices[random.int(choices.length)];
  const isDecoding = seed % 4 === 3;
  const isPacked = !isDecoding && random.int(3) === 0;
  const queries = isDecoding ? 1 : pick(1 + random.int(30), 64, 65 + random.int(140));
  const keys = isPacked ? queries : pick(1 + random.int(30), 96, 97 + random.int(130));
  const [features, width] = [0, 1].map(() =>
    isDecoding ? pick(16, 48) : pick(1, 7, 16, 36, 64, seed < WIDE_FROM ? 68 : pick(130, 256)),
  );
  const [batch, keyHeads, sharing] = [0, 1, 2].map(() => pick(1, 2));
  const options = {
    isCausal: pick(false, true),
    window: pick(null, null, 5, 100),
    queryOffset: isPacked ? 0 : pick(0, random.int(keys + 8)),
    dropoutP: isDecoding ? 0 : pick(0, 0, 0.3),
    enableGqa: true,
  };
  const masks = ["padding", "bool", "float", "queries", null, null] as const;
  const mask = masks[seed % masks.length];
  const layouts = [0, 1, 2].map(() => pick("dense", "heads inside", "sliced", "transposed"));
  const trained = isDecoding ? [] : pick([0, 1, 2], [0, 1, 2], [0], [1], [0, 2]);
  const sizes = { batch, keyHeads, sharing, queries, keys, features, width };

  const operand = (heads: number, rows: number, columns: number, i: number) => {
    const x = k.randn([batch, heads, rows, columns + Number(layouts[i] === "sliced")]);
    if (layouts[i] === "dense" || layouts[i] === "sliced") return x.narrow(-1, -columns, columns).detach();
    const dim = layouts[i] === "transposed" ? 3 : 1;
    return x.transpose(dim, 2).contiguous().transpose(dim, 2).detach();
  };
  const makeMask = () => {
    const places = k.arange(keys);
    if (mask === "padding") return places.ge(k.randint(keys + 1, [batch, 1, 1, 1])).logicalAnd(places.lt(0.9 * keys));
    if (mask === "queries") return k.rand([queries, 1]).gt(0.3);
    if (mask === "bool") return k.rand([batch, 1, queries, keys]).gt(places.div(keys / 1.5));
    return mask && k.randn([keyHeads * sharing, queries, keys]).maskedFill(k.rand([queries, 1]).lt(0.1), -Infinity);
  };
  const layer = (scale?: number) => {
    const q = operand(keyHeads * sharing, queries, features, 0);
    const operands = [q, operand(keyHeads, keys, features, 1), operand(keyHeads, keys, width, 2)] as const;
    const leaves = trained.map((i) => Object.assign(operands[i], { requiresGrad: true }));
    const segmentIds = isPacked ? k.rand([batch, keys]).lt(0.03).to("int32").cumsum(1) : null;
    const result = k.scaledDotProductAttention(...operands, makeMask(), { ...options, segmentIds, scale });
    return [result, ...(leaves.length > 0 ? k.grad(result, leaves, { gradOutputs: k.randnLike(result) }) : [])];
  };
  const run = () => {
    k.manualSeed(seed);
    // Like layers share a kernel, which each gives its own numbers.
    return [undefined, 0.2].flatMap(layer);
  };
  return { description: JSON.stringify({ seed, ...sizes, ...options, mask, isPacked, layouts, trained }), run };
}

/** Each call's result and gradients, from fused kernels or from the composite, whatever the backend would choose. */
export async function answersOf(backend: k.Backend, seeds: number[], fused: boolean) {
  k.useBackend(Object.assign(backend, { fuses: () => fused }));
  const answers = [];
  for (const seed of seeds) {
    let reads: Promise<k.TensorData>[] = [];
    const { plans } = k.explain(() => {
      reads = k
        .compile(randomCall(seed).run)()
        .map((result) => result.data());
    });
    expect(plans.some(({ kernels }) => kernels.some(({ kind }) => kind === "attention"))).toBe(fused);
    answers.push(await Promise.all(reads));
  }
  return answers;
}

export type Answers = Awaited<ReturnType<typeof answersOf>>;

export const compositeAnswers = async (seeds: number[]) => answersOf(await BACKENDS.cpu(), seeds, false);

export function expectAgreement(seeds: number[], actual: Answers, expected: Answers): void {
  const differences = seeds.flatMap((seed, call) =>
    expected[call].flatMap((wanted, output) => {
      const got = actual[call][output];
      const at = wanted.findIndex((value, i) => !(Math.abs(got[i] - value) <= 1e-4 * (1 + Math.abs(value))));
      return at < 0
        ? []
        : `${randomCall(seed).description}: output ${output} at ${at} is ${got[at]}, not ${wanted[at]}`;
    }),
  );
  expect(differences).toEqual([]);
}

export const seedsUpTo = (count: number, first = 0) => Array.from({ length: count - first }, (_, i) => first + i);
