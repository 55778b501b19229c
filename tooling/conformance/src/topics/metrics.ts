import * as metrics from "@kindling/metrics";
import type { Tensor } from "@kindling/tensor";
import { assertMatches } from "../compare.ts";
import { decode, isGoldenTensor } from "../decode.ts";
import { type Case, type Context, exported } from "../topic.ts";

interface MetricCase extends Case {
  readonly metric: string;
  readonly options: object;
  readonly batches: unknown[][];
  readonly batchValues: unknown[];
  readonly value: unknown;
}

type MetricClass = new (options: object) => metrics.Metric<Tensor[], unknown>;

export async function check(testCase: MetricCase, { step, tolerance }: Context): Promise<void> {
  const assertValue = (label: string, actual: unknown, recorded: unknown): Promise<void> => {
    const expected = plain(recorded);
    // torchmetrics turns a list of one value into a scalar, where a Kindling list stays a list.
    const isList = Array.isArray(actual) && typeof expected === "number" && typeof plain(testCase.value) !== "number";
    return assertMatches(label, actual, isList ? [expected] : expected, tolerance);
  };
  const type = exported<MetricClass>(metrics, testCase.metric);
  const [forwarded, updated] = [new type(testCase.options), new type(testCase.options)];
  for (const [i, batch] of decode<Tensor[][]>(testCase.batches).entries()) {
    const { value } = step(() => ({ value: forwarded.forward(...batch) }));
    await assertValue(`batchValues[${i}]`, await value, testCase.batchValues[i]);
    step(() => updated.update(...batch));
  }
  await assertValue("value after forward", await forwarded.compute(), testCase.value);
  await assertValue("value after update", await updated.compute(), testCase.value);
}

/** Metrics give numbers and nested arrays where torchmetrics gives tensors. */
function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (!isGoldenTensor(value)) return value;
  const { shape, data } = value;
  if (shape.length === 0) return data[0];
  const step = data.length / shape[0];
  return Array.from({ length: shape[0] }, (_, i) =>
    plain({ ...value, shape: shape.slice(1), data: data.slice(i * step, (i + 1) * step) }),
  );
}
