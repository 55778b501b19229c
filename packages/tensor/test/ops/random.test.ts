import "../setup.ts";
import { referenceBackend } from "@kindling/kernel-suite";
import { beforeEach, describe, expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { type Tensor, tensor } from "../../src/index.ts";
import { expectClose, read } from "./samples.ts";

const N = 100_000;

beforeEach(() => k.manualSeed(1));

/** A chi-squared test, at five standard deviations, of draws that number the bins. */
function expectShares(draws: number[], shares: number[]) {
  const counts = shares.map(() => 0);
  for (const draw of draws) counts[draw]++;
  expect(Object.keys(counts).length).toBe(shares.length);
  let chiSquared = 0;
  for (const [bin, share] of shares.entries()) {
    if (share === 0) expect(counts[bin]).toBe(0);
    else chiSquared += (counts[bin] - share * draws.length) ** 2 / (share * draws.length);
  }
  const freedom = shares.filter(Boolean).length - 1;
  expect(chiSquared).toBeLessThan(freedom + 5 * Math.sqrt(2 * freedom) + 5);
}

const even = (bins: number) => Array(bins).fill(1 / bins);
const binned = (x: Tensor, bins: number) => read(x).map((u) => Math.min(Math.floor(u * bins), bins - 1));
const normalDistribution = (x: Tensor) => x.mul(Math.SQRT1_2).erf().add(1).div(2);

describe("distributions", () => {
  test("rand is uniform on [0, 1)", () => {
    const x = k.rand([N]);
    expectShares(binned(x, 100), even(100));
    expect(x.ge(0).logicalAnd(x.lt(1)).all().itemSync()).toBe(1);
  });

  test("randn is normal, in its tails too", () => {
    expectShares(binned(normalDistribution(k.randn([N])), 100), even(100));
    const sizes = k.randn([10 * N]).abs();
    expectShares(read(sizes.gt(3).to("int32").add(sizes.gt(4))), [0.9973002, 0.00263646, 0.00006334]);
  });

  test("randint is uniform", () => {
    expectShares(read(k.randint(4, [N], { low: -3 }).add(3)), even(7));
  });

  test("randint is unbiased over a range that 32 bits would skew", () => {
    const draws = read(k.randint(2 ** 31, [N], { low: -(2 ** 30) })).map((n) => n + 2 ** 30);
    expectShares(
      draws.map((n) => 3 * Math.floor(n / 2 ** 30) + (n % 3)),
      even(9),
    );
  });

  test("randperm gives every order equally often", () => {
    const orders = Array.from({ length: 2400 }, () => k.scope(() => read(k.randperm(4)).join("")));
    const distinct = [...new Set(orders)];
    expectShares(
      orders.map((order) => distinct.indexOf(order)),
      even(24),
    );
    expect(read(k.randperm(1000).sort()[0])).toEqual(read(k.arange(1000)));
    expect(k.randperm(0).shape).toEqual([0]);
  });

  test.each([0, 0.01, 0.3, 1])("bernoulli is 1 with probability %d", (p) => {
    expectShares(read(k.full([N], p).bernoulli()), [1 - p, p]);
  });

  const weights = [0, 1, 2, 0, 4, 3, 0];
  const shares = weights.map((weight) => weight / 10);

  test("multinomial with replacement follows each row's weights", () => {
    const rows = tensor([weights, weights.toReversed().map((weight) => weight * 8e37)]);
    const draws = read(rows.multinomial(N, { replacement: true }));
    expectShares(draws.slice(0, N), shares);
    expectShares(draws.slice(N), shares.toReversed());
    expect(read(tensor([5]).multinomial(3, { replacement: true }))).toEqual([0, 0, 0]);
  });

  test("multinomial without replacement draws from what is left", () => {
    const rows = tensor(weights).expand([N / 4, 7]);
    expectShares(read(rows.multinomial(1)), shares);
    const [first, second] = rows.multinomial(2).unbind({ dim: 1 });
    const pairs = shares.flatMap((p, i) => shares.map((q, j) => (i === j ? 0 : (p * q) / (1 - p))));
    expectShares(read(first.mul(7).add(second)), pairs);
  });

  test.each([0.1, 0.5, 1])("dropout drops a share %d, and its gradient has the same mask", (p) => {
    const x = k.ones([200, 300], { requiresGrad: true });
    const y = k.dropout(x.transpose(0, 1), { p });
    expectShares(read(y.ne(0)), [p, 1 - p]);
    expectClose(y.amax(), [p === 1 ? 0 : 1 / (1 - p)]);
    k.rand([1]);
    y.sum().backward();
    expect(read(x.grad)).toEqual(read(y.transpose(0, 1)));
  });

  test("dropout draws nothing when it is off", () => {
    const x = tensor([1, 2]);
    expect([k.dropout(x, { training: false }), k.dropout(x, { p: 0 })].flatMap(read)).toEqual([1, 2, 1, 2]);
    expect(k.getRandomState().counter).toBe(0);
  });
});

describe("independence", () => {
  const draws: Record<string, [bins: number, draw: () => number[]]> = {
    rand: [8, () => binned(k.rand([N]), 8)],
    randn: [8, () => binned(normalDistribution(k.randn([N])), 8)],
    randint: [5, () => read(k.randint(5, [N]))],
    dropout: [2, () => read(k.dropout(k.ones([N])).ne(0))],
  };

  test.each(Object.keys(draws))("of %s between calls, seeds and neighbours", (name) => {
    const [bins, draw] = draws[name];
    const [first, second] = [draw(), draw()];
    k.manualSeed(2);
    const neighbours = (values: number[]) => [...values.slice(1), values[0]];
    for (const other of [second, draw(), neighbours(first), neighbours(second)]) {
      expectShares(
        first.map((bin, i) => bin * bins + other[i]),
        even(bins * bins),
      );
    }
  });
});

describe("one stream", () => {
  const everything = () => [
    k.rand([3, 7]),
    k.randint(1000, [21]),
    k.randperm(21),
    k.full([21], 0.5).bernoulli(),
    k.dropout(k.ones([21])),
    k.ones([2, 9]).multinomial(5),
    k.ones([2, 9]).multinomial(5, { replacement: true }),
  ];
  const seeded = <T>(fn: () => T) => {
    k.manualSeed(7);
    return fn();
  };

  test("draws depend on logical position, not on layout", () => {
    const transposed = k.ones([7, 3]).transpose(0, 1);
    expect(read(seeded(() => k.randLike(transposed)))).toEqual(read(seeded(() => k.rand([21]))));
    expect(read(seeded(() => k.dropout(transposed)))).toEqual(read(seeded(() => k.dropout(k.ones([21])))));
  });

  test("a compiled function draws what eager ops do, afresh on each call", () => {
    const twice = (fn: () => Tensor[]) => seeded(() => [fn().map(read), fn().map(read)]);
    const withNormal = () => [...everything(), k.randn([21])];
    const [first, second] = twice(k.compile(withNormal));
    expect([first, second]).toEqual(twice(withNormal));
    for (const [i, values] of first.entries()) expect(values).not.toEqual(second[i]);
  });

  test("another backend draws the same", () => {
    const { backend } = k.zeros([]).view.storage.stream;
    const expected = seeded(everything).map(read);
    const normal = read(k.randn([100]));
    k.useBackend(referenceBackend());
    try {
      expect(seeded(everything).map(read)).toEqual(expected);
      expectClose(k.randn([100]), normal, 1e-5, 1e-6);
    } finally {
      k.useBackend(backend);
    }
  });
});

test.each<[() => unknown, RegExp]>([
  [() => k.rand([1], { dtype: "int32" }), /^rand: it makes float32, not int32/],
  [() => k.randint(3, [1], { low: 3 }), /^randint: high must be above low/],
  [() => k.randint(257, [1], { dtype: "uint8" }), /^randint: 256 does not fit uint8/],
  [() => k.randint(2 ** 30, [1], { dtype: "float32" }), /^randint: float32 cannot hold every whole number/],
  [() => k.randperm(-1), /^randperm: n must be 0 or more/],
  [() => k.dropout(k.ones([1]), { p: 1.5 }), /^dropout: p must be between 0 and 1, not 1.5/],
  [() => k.dropout(k.arange(2)), /^dropout: input must be float32/],
  [() => read(tensor([0.5, 1.25]).bernoulli()), /bernoulli.*between 0 and 1, but one is 1.25/],
  [() => read(tensor([1, -2]).multinomial(1)), /multinomial.*but one is -2/],
  [() => read(tensor([1, Number.NaN]).multinomial(3, { replacement: true })), /multinomial.*but one is NaN/],
  [() => read(tensor([0, 0]).multinomial(3, { replacement: true })), /a row has 0 weights above 0, but needs 1/],
  [() => read(tensor([0, 1]).multinomial(2)), /a row has 1 weights above 0, but needs 2/],
  [() => tensor([1, 1]).multinomial(3), /^multinomial: cannot draw 3 of 2 categories/],
  [() => k.ones([1, 1, 1]).multinomial(1), /^multinomial: the weights must be .* not \[1, 1, 1\]/],
])("error %#", (call, message) => {
  expect(call).toThrow(message);
});
