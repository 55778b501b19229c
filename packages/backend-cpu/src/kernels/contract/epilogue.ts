import type { Body, ContractionAxes, ContractKernel } from "@kindling/graph";
import type { Int } from "../../builder/int.ts";
import { BodyAnalysis } from "../../codegen/body-analysis.ts";
import { type BodyPattern, mapStrides, patternKey, patternOf } from "../../codegen/body-pattern.ts";
import { type BodyPartition, Evaluator } from "../../codegen/evaluator.ts";
import { coordinatesOf, forEachPoint, type spanOf } from "../../codegen/iteration.ts";
import type { KernelBuilder } from "../../codegen/kernel-builder.ts";

export type Group = keyof ContractionAxes;
export type Span = ReturnType<typeof spanOf>;

/** A contraction as a batch of matrix products, whose first batch axis numbers the parts. */
export interface ProductPartition extends BodyPartition {
  readonly sizes: Readonly<Record<Group, readonly number[]>>;
}

/** What the code around a product depends on. */
export interface EpilogueClass {
  readonly pattern: BodyPattern;
  readonly ranks: Readonly<Record<Group, number>>;
  readonly key: string;
}

export function pick(values: readonly number[], axes: readonly number[]): number[] {
  return axes.map((axis) => values[axis]);
}

/** The epilogue's axes are in nesting order: batch, all columns but the last, rows, that last; or else `transposed`. */
export function arrangeProduct(
  kernel: ContractKernel,
  axes: ContractionAxes,
  transposed: boolean,
): { sizes: ProductPartition["sizes"]; body: Body } {
  const sizes = {
    batch: [kernel.parts?.count ?? 1, ...pick(kernel.sizes, axes.batch)],
    rows: pick(kernel.sizes, axes.rows),
    columns: pick(kernel.sizes, axes.columns),
    depth: pick(kernel.sizes, axes.depth),
  };
  const [across, along] = transposed ? [axes.columns, axes.rows] : [axes.rows, axes.columns];
  const order = [...axes.batch, ...along.slice(0, -1), ...across, ...along.slice(-1)];
  const partStride = kernel.parts?.stride ?? 0;
  return { sizes, body: mapStrides(kernel, (strides, isStore) => [isStore ? partStride : 0, ...pick(strides, order)]) };
}

export function epilogueClassOf({ body, sizes: { batch, rows, columns, depth } }: ProductPartition): EpilogueClass {
  const pattern = patternOf(body);
  const ranks = { batch: batch.length, rows: rows.length, columns: columns.length, depth: depth.length };
  return { pattern, ranks, key: `${Object.values(ranks)} ${patternKey(body)}` };
}

/** Emits what a contraction does with its sums, once a block of them is in scratch. */
export class Epilogue<Partition extends ProductPartition> {
  readonly #kernel: KernelBuilder<Partition>;
  readonly #values: Evaluator<Partition>;
  readonly #ranks: EpilogueClass["ranks"];

  constructor(kernel: KernelBuilder<Partition>, { pattern, ranks }: EpilogueClass) {
    const nothingReduced = new Array<boolean>(ranks.batch + ranks.rows + ranks.columns).fill(false);
    this.#kernel = kernel;
    this.#values = new Evaluator(kernel, new BodyAnalysis(pattern, nothingReduced));
    this.#ranks = ranks;
  }

  sizes(group: Group): Int[] {
    return Array.from({ length: this.#ranks[group] }, (_, axis) => this.#kernel.int(({ sizes }) => sizes[group][axis]));
  }

  /** Emits `body` at these coordinates of the next axes. */
  within(coordinates: readonly Int[], body: () => void): void {
    if (coordinates.length === 0) body();
    else this.#values.within(coordinates[0], () => this.within(coordinates.slice(1), body));
  }

  /** Sweeps each row of the sums, once for each run of the last column axis that the block meets. */
  run(sums: Int, pitch: Int, [rowGroup, rows]: [Group, Span], [columnGroup, columns]: [Group, Span]): void {
    const { fn } = this.#kernel;
    const values = this.#values;
    const { results } = values.analysis;
    const columnSizes = this.sizes(columnGroup);
    const column = fn.variable(columns.start);
    fn.repeat(() => {
      const coordinates = coordinatesOf(fn, column, columnSizes);
      const [start] = coordinates.splice(-1);
      const count = fn.let(columnSizes[coordinates.length].sub(start).min(columns.end.sub(column)));
      const rowSums = fn.variable(sums.add(column.sub(columns.start).sub(start).shl(2)));
      const sweepRow = (): void => {
        for (const position of values.analysis.where(({ op }) => op === "product"))
          values.supplyInScratch(position, rowSums);
        values.sweep({ start, end: start.add(count) }, { roots: results, stores: [...results.keys()] });
        rowSums.set(rowSums.add(pitch));
      };
      const points = { sizes: this.sizes(rowGroup), ...rows };
      this.within(coordinates, () => forEachPoint(fn, points, (_, row, inner) => values.within(row, inner), sweepRow));
      column.set(column.add(count));
      return column.lt(columns.end);
    });
  }
}
