import * as metrics from "../src/index.ts";
import { seeded, times } from "./setup.ts";

export type TestMetric = metrics.Metric<metrics.Input[], unknown>;

export interface Entry {
  readonly name: string;
  readonly options: object;
  /** Twelve samples, each a list of inputs. */
  readonly samples: unknown[][];
  make(): TestMetric;
}

const WRAPPERS = /^(Metric|MetricCollection|MetricTracker|MinMaxMetric|Running|BootStrapper|.*Wrapper)$/;

function setting(name: string): [options: object, sample: (i: number) => unknown[]] {
  const random = seeded(name.length);
  // Eighths make ties, and are exact in float32.
  const score = () => Math.floor(random() * 8) / 8;
  const bit = () => Number(random() < 0.5);
  const real = () => Math.fround(random() * 4);
  const beta = name.includes("FBeta") && { beta: 2 };
  const image = () => [times(7, () => times(7, score))];
  if (name.startsWith("Binary")) return [{ ...beta, input: "logits" }, () => [score() * 4 - 1, bit()]];
  if (name.startsWith("Multiclass")) {
    return [{ ...beta, numClasses: 3, input: "logits", ignoreIndex: -1 }, (i) => [times(3, score), (i % 4) - 1]];
  }
  if (name.startsWith("Multilabel")) return [{ ...beta, numLabels: 2 }, () => [times(2, score), times(2, bit)]];
  if (name.startsWith("Retrieval")) return [{ topK: 2 }, (i) => [score(), bit(), i % 3]];
  if (name.endsWith("Metric")) return [{}, () => [real()]];
  if (name === "Perplexity") return [{}, (i) => [times(3, real), i % 3]];
  if (/^(Peak|Structural)/.test(name)) return [{ dataRange: 1 }, () => [image(), image()]];
  if (/^(Cosine|KL)/.test(name)) return [{}, () => [times(3, real), times(3, real)]];
  return [{}, () => [real(), real()]];
}

/** Every exported metric that is not a wrapper, with options and data that suit it. */
export const CATALOGUE: Entry[] = Object.entries<unknown>(metrics).flatMap(([name, type]) => {
  if (WRAPPERS.test(name) || !((type as { prototype?: object }).prototype instanceof metrics.Metric)) return [];
  const [options, sample] = setting(name);
  const make = () => new (type as new (options: object) => TestMetric)(options);
  return { name, options, samples: times(12, sample), make };
});

export const batchOf = (samples: unknown[][]) =>
  samples[0].map((_, i) => samples.map((sample) => sample[i])) as metrics.Input[];

export const functionName = (name: string) => name.replace(/^KL|^./, (start) => start.toLowerCase());
