import { expect, test } from "vitest";
import { BACKENDS } from "../src/node/backends.ts";
import { answersOf, compositeAnswers, expectAgreement, seedsUpTo } from "./fused-attention.ts";
import { tiers } from "./tiers.ts";

const seeds = seedsUpTo(12);
const expected = await compositeAnswers(seeds);

test.each(await tiers())("fused attention agrees with its composite (native: %s)", async (native) => {
  expectAgreement(seeds, await answersOf(await BACKENDS.cpu({ native, threads: 1 }), seeds, true), expected);
});

test("it gives the same bits when threads make it take two backward passes", async () => {
  const [one, many] = [await BACKENDS.cpu({ threads: 1 }), await BACKENDS.cpu({ threads: 7 })];
  const bits = async (backend: typeof one) =>
    (await answersOf(backend, seeds, true)).flat().map(({ buffer }) => Buffer.from(buffer).toString("base64"));
  expect(await bits(many)).toEqual(await bits(one));
  many.dispose();
});
