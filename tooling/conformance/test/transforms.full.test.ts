import { readdirSync, readFileSync } from "node:fs";
import * as k from "@kindling/tensor";
import { beforeAll, describe, expect, test } from "vitest";
import { assertMatches } from "../src/compare.ts";
import { decode, parseCases, trailing } from "../src/decode.ts";
import { selected, weightedSum } from "../src/gradients.ts";
import { BACKENDS } from "../src/node/backends.ts";
import { exported, TOPICS } from "../src/topic.ts";
import { isAsync, type OpCase } from "../src/topics/ops.ts";

const all = ["../golden/ops/", "../more-ops/ops/"].flatMap((path) => {
  const folder = new URL(path, import.meta.url);
  const files = readdirSync(folder).filter((name) => name.endsWith(".json") && name !== "formats.json");
  return files.flatMap((name) => parseCases(name, readFileSync(new URL(name, folder))) as OpCase[]);
});
const fit = all.filter((each) => each.grads && !each.argsAfter && !isAsync(each));
const firstOfEachOp = fit.filter((each) => fit.find(({ op }) => op === each.op) === each);

const deep = (value: unknown, fn: (tensor: k.Tensor) => unknown): unknown =>
  value instanceof k.Tensor ? fn(value) : Array.isArray(value) ? value.map((each) => deep(each, fn)) : value;

beforeAll(async () => {
  k.useBackend(await BACKENDS.cpu({ threads: 1 }));
  k.manualSeed(0);
});

describe.each(firstOfEachOp)("$name", (testCase) => {
  const call = (args: unknown[]) =>
    exported<(...given: unknown[]) => unknown>(k, testCase.op)(...args, ...trailing(decode(testCase.options)));

  test("gives PyTorch's result as the second sample of a vmap", async () => {
    const samples = deep(decode(testCase.args), (x) => k.stack([x.dtype === "float32" ? x.div(2) : x, x]));
    const second = deep(k.vmap(call)(samples as unknown[]), (x) => x.select(0, 1));
    await assertMatches("out", second, testCase.out, { ...TOPICS.ops.tolerance, ...testCase.tolerance });
  });

  test("has the jvp that PyTorch's gradients imply", () => {
    const args = decode<unknown[]>(testCase.args);
    const primals = selected(args, testCase.grads);
    const tangents = primals.map((x) => k.randnLike(x));
    const at = (...inputs: k.Tensor[]) => call(deep(args, (x) => inputs[primals.indexOf(x)] ?? x) as unknown[]);
    const found = weightedSum(k.jvp(at, primals, tangents)[1], decode(testCase.gradOut)).itemSync();
    const terms = selected(decode(testCase.grads), testCase.grads).map((grad, i) => grad.mul(tangents[i]).flatten());
    const [expected, size] = [k.cat(terms).sum().itemSync(), k.cat(terms).abs().sum().itemSync()];
    expect(Math.abs(found - expected)).toBeLessThan(1e-5 + 1e-4 * size);
  });
});
