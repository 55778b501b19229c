import { type Backend, compile, OutOfMemoryError, synchronize, tensor } from "@kindling/tensor";
import { Transaction } from "@kindling/tensor/internal";
import { describe, expect, test } from "vitest";
import * as metrics from "../src/index.ts";
import { batchOf, CATALOGUE, type TestMetric } from "./catalogue.ts";
import { times } from "./setup.ts";

/** Wraps a backend so that its allocations fail after `failAfter(n)` more. */
export function withFailingAllocations(inner: Backend) {
  let left = Infinity;
  const allocate: Backend["allocate"] = (bytes) => {
    if (left-- <= 0) throw new OutOfMemoryError("no room");
    return inner.allocate(bytes);
  };
  const backend = new Proxy(inner, {
    get(target, key) {
      const value = key === "allocate" ? allocate : target[key];
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
  return {
    backend,
    failAfter(count: number) {
      left = count;
    },
  };
}

const labels = times(12, (i) => [i % 3, (i >> 1) % 3]);
const recall = (average = "macro") => new metrics.MulticlassRecall({ numClasses: 3, average });
const precision = () => new metrics.MulticlassPrecision({ numClasses: 3 });
const tracker = () => {
  const made = new metrics.MetricTracker(recall());
  made.increment();
  return made;
};

const WRAPPERS = Object.entries({
  "a collection that shares state": () =>
    new metrics.MetricCollection([recall(), precision(), new metrics.CatMetric()]),
  arithmetic: () => metrics.add(recall(), precision()),
  ClasswiseWrapper: () => new metrics.ClasswiseWrapper(recall("none")),
  MinMaxMetric: () => new metrics.MinMaxMetric(recall()),
  Running: () => new metrics.Running(new metrics.CatMetric(), { window: 1 }),
  BootStrapper: () => new metrics.BootStrapper(recall(), { numBootstraps: 2 }),
  MetricTracker: tracker,
}).map(([name, make]) => ({ name, make, samples: labels }));

const MULTIOUTPUT = {
  name: "MultioutputWrapper",
  make: () => new metrics.MultioutputWrapper(new metrics.MeanAbsoluteError(), { numOutputs: 2 }),
  samples: labels.map((pair) => [pair, pair.toReversed()]),
};

async function stateOf(metric: TestMetric) {
  const entries = Object.entries(metric.stateDict()).map(async ([key, saved]) => [
    key,
    saved.shape,
    await saved.data(),
  ]);
  return [metric.updateCount, await Promise.all(entries)];
}

/** An index that the device finds to be out of range: at once on the CPU, and at a later read on a GPU. */
const failOnDevice = () => void tensor([1]).indexSelect(0, tensor([9], { dtype: "int32" }));

async function expectToFail(run: () => unknown, message: string) {
  const attempt = async () => {
    run();
    await synchronize();
  };
  await expect(attempt()).rejects.toThrow(message);
}

export function testFailedSteps(device: () => ReturnType<typeof withFailingAllocations>) {
  describe.each([...CATALOGUE, ...WRAPPERS, MULTIOUTPUT])("after a failed step, $name", ({ make, samples }) => {
    const [first, second] = [batchOf(samples.slice(0, 6)), batchOf(samples.slice(6))];

    test("is as it was, new or used, and a retry equals a run that never failed", async () => {
      const [metric, clean] = [make(), make()];
      for (const batch of [first, second]) {
        const [before, { lastValue }] = [await stateOf(metric), metric];
        const changes = [
          () => metric.update(...batch),
          () => void metric.forward(...batch),
          () => [metric.reset(), metric.update(...batch)],
          () => [metric.update(...batch), metric.loadStateDict(make().stateDict())],
        ];
        const expectUnchanged = async () => {
          expect(await stateOf(metric)).toEqual(before);
          expect(metric.lastValue).toBe(lastValue);
        };
        for (const change of changes) {
          const throwing = compile(() => {
            change();
            throw new Error("on purpose");
          });
          await expectToFail(throwing, "on purpose");
          await expectUnchanged();
        }

        // On a GPU the updates that are queued behind the failed step go with it.
        const failing = compile(() => [metric.update(...batch), failOnDevice()]);
        await expectToFail(() => [failing(), metric.update(...batch)], "out of range");
        await expectUnchanged();

        const eager = new Transaction(metric.device);
        await expectToFail(
          () => [eager.run(() => [metric.update(...batch), failOnDevice()]), eager.commit()],
          "out of range",
        );
        await expectUnchanged();

        for (let allocations = 0; ; allocations++) {
          device().failAfter(allocations);
          const error = await (async () => metric.update(...batch))().catch((error) => error);
          device().failAfter(Infinity);
          if (!error) break;
          expect(error.message).toContain("no room");
          await expectUnchanged();
        }
        clean.update(...batch);
        expect(await stateOf(metric)).toEqual(await stateOf(clean));
        for (const each of [metric, clean]) await each.forward(...batch).catch(Boolean);
      }
    });
  });

  test("a failed step takes back a tracker's steps, a merge, and the parting of members that shared a state", async () => {
    const [steps, members, other] = [tracker(), [recall(), precision()], recall()];
    const collection = new metrics.MetricCollection(members);
    const all = [steps, collection, other];
    for (const metric of all) metric.update([0, 1], [0, 2]);
    const before = await Promise.all(all.map(stateOf));
    const step = compile(() => {
      steps.increment();
      steps.resetAll();
      members[0].merge(other);
      members[1].reset();
      other.dispose();
      failOnDevice();
    });
    await expectToFail(step, "out of range");
    expect(await Promise.all(all.map(stateOf))).toEqual(before);
    members[0].reset();
    expect(await members[1].compute()).toBeCloseTo(1 / 3);
  });

  test("a reset between a failed step and its report stands", async () => {
    const metric = new metrics.SumMetric();
    metric.update(1);
    const run = () => {
      try {
        compile(() => [metric.update(2), failOnDevice()])();
      } finally {
        metric.reset();
      }
    };
    await expectToFail(run, "out of range");
    metric.update(4);
    expect([metric.updateCount, await metric.compute()]).toEqual([1, 4]);
  });
}
