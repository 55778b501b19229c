import { expect, test } from "vitest";
import { batchNorm, cosineSimilarity, groupNorm, layerNorm, ones, rmsNorm, zeros } from "../../../src/index.ts";
import { expectClose, expectMatches, forRandomCases, indices, Plain, Random, range, sum, toTensor } from "./oracle.ts";

const eps = 0.05;

function momentsOf(values: number[], centred = true) {
  const mean = centred ? sum(values) / values.length : 0;
  return { mean, variance: sum(values.map((value) => (value - mean) ** 2)) / values.length };
}

/** Standardizes together the elements that share a key. */
function standardized(x: Plain, keyOf: (index: number[]) => unknown, centred = true): Plain {
  const keys = indices(x.shape).map((index) => String(keyOf(index)));
  const members = (key: string) => x.data.filter((_, i) => keys[i] === key);
  const moments = new Map([...new Set(keys)].map((key) => [key, momentsOf(members(key), centred)]));
  const values = keys.map((key, i) => {
    const { mean, variance } = moments.get(key) ?? { mean: NaN, variance: NaN };
    return (x.data[i] - mean) / Math.sqrt(variance + eps);
  });
  return new Plain(x.shape, values);
}

const perChannel = (z: Plain, w?: Plain, b?: Plain) =>
  Plain.from(z.shape, (at) => z.at(...at) * (w?.at(at[1]) ?? 1) + (b?.at(at[1]) ?? 0));

const parameters = (random: Random, shape: number[], most = 2) =>
  range(random.int(0, most)).map(() => random.values(shape));

test("batchNorm matches its definition, in training and after", () => {
  forRandomCases(30, (random) => {
    const shape = [random.pick(2, 3, 17), random.pick(1, 3, 5), ...random.ints(random.int(0, 2), 1, 3)];
    const training = random.unit() < 0.7;
    const [mean, variance] = [random.values([shape[1]]), random.values([shape[1]], 0.5, 2)];
    const frozen = (x: Plain) =>
      Plain.from(shape, (at) => (x.at(...at) - mean.at(at[1])) / Math.sqrt(variance.at(at[1]) + eps));
    expectMatches(
      random,
      [random.values(shape), ...parameters(random, [shape[1]])],
      (x, w, b) => batchNorm(x, toTensor(mean), toTensor(variance), w, b, { training, eps }),
      (x, w, b) => perChannel(training ? standardized(x, (at) => at[1]) : frozen(x), w, b),
    );
  });
});

test.each([
  ["a large offset", () => 1e4],
  ["first samples unlike the rest", (row: number) => (row < 16 ? 1e4 : -3e3)],
  ["one outlier in front", (row: number) => (row === 0 ? 1e6 : 0)],
])("batch statistics are accurate with %s", (_, offsetOf) => {
  const random = new Random(1);
  const x = Plain.from([256, 4, 9], ([row]) => Math.fround(offsetOf(row) + random.unit()));
  const [mean, variance] = [zeros([4]), zeros([4])];
  batchNorm(toTensor(x), mean, variance, { training: true, momentum: 1 });
  const exact = range(4).map((c) => momentsOf(indices([256, 9]).map(([row, i]) => x.at(row, c, i))));
  expectClose(
    mean,
    Plain.from([4], ([c]) => exact[c].mean),
    2e-5,
  );
  expectClose(
    variance,
    Plain.from([4], ([c]) => (exact[c].variance * 2304) / 2303),
    2e-5,
  );
});

test("an empty batch leaves the running statistics alone", () => {
  const [mean, variance] = [zeros([2]), ones([2])];
  expect(batchNorm(zeros([0, 2]), mean, variance, { training: true }).shape).toEqual([0, 2]);
  expect([...mean.dataSync(), ...variance.dataSync()]).toEqual([0, 0, 1, 1]);
});

test("layerNorm and rmsNorm match their definitions", () => {
  forRandomCases(30, (random) => {
    const leading = random.ints(random.int(0, 2), 1, 3);
    const last = random.ints(random.int(1, 2), 1, 6);
    const centred = random.flip();
    expectMatches(
      random,
      [random.values([...leading, ...last]), ...parameters(random, last, centred ? 2 : 1)],
      (x, w, b) => (centred ? layerNorm(x, last, w, b, { eps }) : rmsNorm(x, last, w, { eps })),
      (x, w, b) => {
        const z = standardized(x, (at) => at.slice(0, leading.length), centred);
        return Plain.from(x.shape, (at) => z.at(...at) * (w?.at(...at) ?? 1) + (b?.at(...at) ?? 0));
      },
    );
  });
});

test("groupNorm matches its definition", () => {
  forRandomCases(20, (random) => {
    const [groups, size] = random.ints(2, 1, 3);
    const shape = [random.int(1, 3), groups * size, ...random.ints(random.int(0, 2), 1, 4)];
    expectMatches(
      random,
      [random.values(shape), ...parameters(random, [shape[1]])],
      (x, w, b) => groupNorm(x, groups, w, b, { eps }),
      (x, w, b) =>
        perChannel(
          standardized(x, ([n, c]) => [n, Math.floor(c / size)]),
          w,
          b,
        ),
    );
  });
});

test("cosineSimilarity broadcasts before it measures", () => {
  expectClose(cosineSimilarity(ones([2, 1]), ones([4])), new Plain([2], [1, 1]));
});

test("mistakes are named", () => {
  const x = zeros([2, 6]);
  expect(() => batchNorm(zeros([1, 6]), null, null, { training: true })).toThrow(/more than one value.*\[1, 6\]/);
  expect(() => batchNorm(x, null, null)).toThrow(/needed unless training/);
  expect(() => batchNorm(x, zeros([5]), ones([5]))).toThrow(/runningMean has shape \[5\], but must have \[6\]/);
  expect(() => layerNorm(x, [2])).toThrow(/\[2, 6\] does not end in normalizedShape \[2\]/);
  expect(() => layerNorm(x, 6, { eps: -1 })).toThrow(/eps must be at least 0/);
  expect(() => groupNorm(x, 4)).toThrow(/divide into 4 groups/);
});
