import { is } from "@kindling/tensor/internal";
import type { ModelConfig } from "./read.ts";

export const labelNames = is.that("a list of names, or an object of them under 0, 1, 2 and so on", (value) => {
  const entries = typeof value === "object" ? Object.entries(value ?? {}) : [];
  return entries.length > 0 && entries.every(([id, name], index) => id === String(index) && typeof name === "string");
});

/** How many classes a config asks for. transformers leaves the labels out of the file when they are its default two. */
export function labelCount({ id2label, num_labels }: ModelConfig): number {
  return id2label ? Object.keys(id2label).length : Number(num_labels ?? 2);
}

/** The config with these labels. Given a number, it keeps the names that it has if they are as many. */
export function withLabels(config: ModelConfig, labels: number | readonly string[]): ModelConfig {
  const count = typeof labels === "number" ? labels : labels.length;
  if (labels === labelCount(config) && config.id2label) return config;
  const names = typeof labels === "number" ? Array.from({ length: count }, (_, id) => `LABEL_${id}`) : labels;
  const { num_labels: _, problem_type, ...rest } = config;
  return {
    ...rest,
    // The kind of problem belongs to the head, which is replaced if its size changes.
    ...(count === labelCount(config) && problem_type ? { problem_type } : {}),
    id2label: Object.fromEntries(names.entries()),
    label2id: Object.fromEntries(names.map((name, id) => [name, id])),
  };
}
