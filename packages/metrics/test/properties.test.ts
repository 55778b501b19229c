import { readFileSync } from "node:fs";
import { compile, memoryUsage, tensor } from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import * as metrics from "../src/index.ts";
import { batchOf, CATALOGUE, type Entry, functionName } from "./catalogue.ts";
import { testLongRuns } from "./long-runs.ts";
import { expectClose, seeded, times, useTwoDevices, world } from "./setup.ts";

const counter = await useTwoDevices();

const keepsData = ({ name }: Entry) =>
  /ROC|PrecisionRecallCurve|AveragePrecision|Spearman|Retrieval|CatMetric/.test(name);

const binned = CATALOGUE.filter(({ name }) => /ROC$|PrecisionRecallCurve/.test(name)).map((entry) => {
  const options = { ...entry.options, thresholds: 5 };
  return { ...entry, options, make: () => new (entry.make().constructor as new (options: object) => never)(options) };
});

describe.each<Entry>([...CATALOGUE, ...binned])("$name", (entry) => {
  const { name, options, samples, make } = entry;
  const sorted = (value: unknown) => (name === "CatMetric" ? (value as number[]).toSorted((a, b) => a - b) : value);

  test("batching, order, merging, saving and syncing do not change the value", async () => {
    const stateless = Reflect.get(metrics, functionName(name));
    const whole = sorted(await stateless(...batchOf(samples), options));
    const random = seeded(name.length);
    const shuffled = samples.map((sample) => ({ sample, at: random() })).sort((a, b) => a.at - b.at);
    const cuts = [0, 1, 2, 7, 12];
    const batches = times(4, (i) => batchOf(shuffled.slice(cuts[i], cuts[i + 1]).map(({ sample }) => sample)));

    const split = make();
    for (const batch of batches) split.update(...batch);
    split.update(...batches[0].map(() => []));
    expectClose(sorted(await split.compute()), whole);
    expect(await split.compute()).toEqual(await split.compute());
    expect(split.name).toBe(name);

    const ranks = times(3, make);
    for (const [i, batch] of batches.entries()) ranks[i === 0 ? 0 : 2].update(...batch);
    const synced = await Promise.all(world(3).map((communicator, rank) => ranks[rank].compute({ communicator })));
    expectClose(synced.map(sorted), [whole, whole, whole]);

    const restored = make();
    restored.loadStateDict(ranks[2].stateDict());
    expectClose(sorted(await restored.merge(ranks[1], ranks[0]).compute()), whole);
    expect(restored.updateCount).toBe(4);
  });

  test("a compiled update reads nothing, keeps its plan, and takes the memory that it should", () => {
    const metric = make();
    const batch = batchOf(samples.slice(0, 5)).map((input) => tensor(input as number[]));
    const step = compile(() => metric.update(...batch));
    const { reads } = counter;
    step();
    const afterOne = memoryUsage().usedBytes;
    const { plans } = counter;
    times(20, step);
    expect(memoryUsage().usedBytes > afterOne).toBe(keepsData(entry) && !("thresholds" in options));
    metric.reset();
    step();
    expect(counter).toEqual({ reads, plans });
    expect(memoryUsage().usedBytes).toBe(afterOne);
  });
});

test("exact AUROC of a million scores is the Mann-Whitney statistic", async () => {
  const random = seeded(5);
  const target = new Uint8Array(1_000_000).map(() => Number(random() < 0.3));
  const preds = Float32Array.from(target, (label) => Math.floor(random() * 200_000 + label * 50_000) / 2 ** 18);
  const [negativesAt, positivesAt] = times(2, () => new Float64Array(250_000));
  for (const [i, score] of preds.entries()) (target[i] ? positivesAt : negativesAt)[score * 2 ** 18]++;
  let [below, wins, positives] = [0, 0, 0];
  for (const [level, count] of positivesAt.entries()) {
    wins += count * (below + negativesAt[level] / 2);
    below += negativesAt[level];
    positives += count;
  }
  expect(await metrics.binaryAUROC(preds, target)).toBeCloseTo(wins / (positives * below), 9);
});

describe("long runs", () => testLongRuns(500));

test("the table in docs/reference/metrics.md is current; `pnpm reference` rewrites it", async () => {
  const row = (entry: Entry) => {
    const { higherIsBetter, constructor: type } = entry.make();
    let message = "";
    try {
      Reflect.construct(type, [{ "?": true }]);
    } catch (error) {
      message = (error as Error).message;
    }
    const [, options] = message.match(/The options are (.*)/) as string[];
    const better = higherIsBetter === null ? "" : higherIsBetter ? "higher" : "lower";
    const memory = options.includes("thresholds") ? "grows, unless binned" : keepsData(entry) ? "grows" : "constant";
    return `| \`${entry.name}\` | ${better} | ${memory} | ${options} |`;
  };
  const rows = CATALOGUE.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map(row);
  const table = ["| Metric | Better | Memory | Options |", "|---|---|---|---|", ...rows].join("\n");
  const path = new URL("../../../docs/reference/metrics.md", import.meta.url);
  const [before] = readFileSync(path, "utf8").split("| Metric | Better |");
  await expect(`${before}${table}\n`).toMatchFileSnapshot("../../../docs/reference/metrics.md");
});
