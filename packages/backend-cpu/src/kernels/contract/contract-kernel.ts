import type { ContractKernel } from "@kindling/graph";
import type { FunctionBuilder } from "../../builder/function.ts";
import { type Int, int } from "../../builder/int.ts";
import { BodyAnalysis } from "../../codegen/body-analysis.ts";
import { type BodyPattern, patternKey, patternOf } from "../../codegen/body-pattern.ts";
import { Evaluator } from "../../codegen/evaluator.ts";
import { coordinatesOf, forEachPoint, offsetBy, spanOf } from "../../codegen/iteration.ts";
import { type GeneratedKernel, KernelBuilder, type PartitionedKernel } from "../../codegen/kernel-builder.ts";
import type { Target } from "../../codegen/target.ts";
import { pack, type Source, sourceOf } from "./pack.ts";
import { type ContractPartition, partitionContraction } from "./partition.ts";
import { originOf } from "./reader.ts";
import { type Area, areasOf, MAX_COLUMNS, tilingOf } from "./tiling.ts";

type Group = keyof ContractPartition["sizes"];
type Ranks = Readonly<Record<Group, number>>;
type Form = Pick<ContractPartition, "leftForm" | "transposes"> & Readonly<Record<"left" | "right", Source>>;
type Span = ReturnType<typeof spanOf>;

const MULTIPLIERS = { packed: "multiply", inPlace: "multiplyInPlace", depthwise: "multiplyDepthwise" };
interface OperandCode {
  readonly address: Int;
  readonly blocks: readonly Int[];
  /** The library has those for float32. */
  readonly packer: string | FunctionBuilder;
  readonly lines: Int;
  readonly depth: Int;
}

export function contractKernel(kernel: ContractKernel, target: Target): PartitionedKernel<ContractPartition> {
  const partition = partitionContraction(kernel, target);
  const { batch, rows, columns, depth } = partition.sizes;
  const ranks = { batch: batch.length, rows: rows.length, columns: columns.length, depth: depth.length };
  const pattern = patternOf(partition.body);
  const { leftForm, transposes, left, right } = partition;
  const form = { leftForm, transposes, left: sourceOf(left.access), right: sourceOf(right.access) };
  return {
    key: `contract ${JSON.stringify(form)} ${Object.values(ranks)} ${patternKey(pattern)}`,
    target,
    partition,
    generate: () => new ContractGenerator(pattern, ranks, form, target).generate(),
  };
}

/** Emits the blocking loops, which call the library to pack and multiply, and the epilogue. */
class ContractGenerator {
  readonly #kernel: KernelBuilder<ContractPartition>;
  readonly #values: Evaluator<ContractPartition>;
  readonly #ranks: Ranks;
  readonly #form: Form;
  readonly #pitch: Int;

  constructor(pattern: BodyPattern, ranks: Ranks, form: Form, target: Target) {
    const nothingReduced = new Array<boolean>(ranks.batch + ranks.rows + ranks.columns).fill(false);
    this.#kernel = new KernelBuilder(target);
    this.#values = new Evaluator(this.#kernel, new BodyAnalysis(pattern, nothingReduced));
    this.#ranks = ranks;
    this.#form = form;
    this.#pitch = this.#kernel.int(({ scratch }) => scratch.pitch);
  }

  generate(): GeneratedKernel<ContractPartition> {
    const kernel = this.#kernel;
    const { fn } = kernel;
    const blockCounts = (["columns", "rows"] as const).map((extent) =>
      kernel.int((partition) => Math.ceil(partition[extent].total / partition[extent].block)),
    );
    const units = this.#block("units", kernel.task);
    fn.for(units.start, units.end, 1, (unit) => {
      const coordinates = coordinatesOf(fn, unit, [...this.#sizes("batch"), ...blockCounts]);
      const [columnBlock, rowBlock] = coordinates.splice(-2);
      const isNew = kernel.isNewKey(unit.sub(rowBlock));
      this.#withinAll(coordinates, () =>
        this.#multiplyBlock(coordinates, this.#block("rows", rowBlock), this.#block("columns", columnBlock), isNew),
      );
    });
    return kernel.finish();
  }

  /** `isNew` says that this thread's last block had other columns. */
  #multiplyBlock(batch: readonly Int[], rows: Span, columns: Span, isNew: Int): void {
    const kernel = this.#kernel;
    const { fn } = kernel;
    const tiling = tilingOf(kernel.target);
    const { leftForm } = this.#form;
    const isPacked = leftForm === "packed";
    const area = (name: Area): Int => kernel.scratch.add(areasOf(tiling)[name]);
    const fillOffsets = (table: Int, axes: Int, start: Int, count: Int): void =>
      fn.call("fillOffsets", table, axes, start, count);
    const [left, right] = [this.#operand("left", "rows", batch), this.#operand("right", "columns", batch)];
    const part = spanOf(
      fn,
      batch[0],
      kernel.int(({ partDepth }) => partDepth),
      kernel.int(({ depth }) => depth.total),
    );
    const depthBlock = kernel.int(({ depth }) => depth.block);
    const keptPitch = kernel.int(({ scratch }) => scratch.keptPitch);
    const allSums = area("packedRight").add(kernel.int(({ scratch }) => scratch.packed));
    const packedRight = fn.variable(area("packedRight"));

    fn.if(isNew, () => fillOffsets(area("columnOffsets"), right.lines, columns.start, columns.count));
    fn.for(part.start, part.end, depthBlock, (k) => {
      const depth = fn.let(part.end.sub(k).min(depthBlock));
      fillOffsets(area("leftDepthOffsets"), left.depth, k, depth);
      fn.if(isNew.or(keptPitch.eq(0)), () => {
        fillOffsets(area("rightDepthOffsets"), right.depth, k, depth);
        const rightBlock = [right.address, area("columnOffsets"), columns.count, area("rightDepthOffsets"), depth];
        fn.call(right.packer, packedRight, ...rightBlock, ...right.blocks);
      });

      fn.for(rows.start, rows.end, tiling.stripRows, (row) => {
        const count = fn.let(rows.end.sub(row).min(tiling.stripRows));
        fillOffsets(area("rowOffsets"), left.lines, row, count);
        const leftStrip = [left.address, area("rowOffsets"), count, area("leftDepthOffsets"), depth];
        if (isPacked) fn.call(left.packer, area("packedLeft"), ...leftStrip, ...left.blocks);

        // With one block of depth no sums are kept, so every strip can use the same, warm, place.
        const sums = fn.let(allSums.add(depth.eq(part.count).select(0, row.sub(rows.start).mul(this.#pitch))));
        const inPlace = leftForm === "depthwise" ? left.address.add(columns.start.shl(2)) : left.address;
        const panels = [isPacked ? area("packedLeft") : inPlace, count, packedRight, columns.count];
        fn.call(MULTIPLIERS[leftForm], sums, this.#pitch, ...panels, depth, k.ne(part.start), kernel.scratch);
        fn.if(k.add(depth).eq(part.end), () => {
          const strip = { start: row, count, end: fn.let(row.add(count)) };
          if (!this.#form.transposes) return this.#epilogue(sums, this.#pitch, ["rows", strip], ["columns", columns]);
          // Packing a strip is transposing it. The tables and the place that it takes are free by now.
          const [sumRows, sumColumns] = [
            ({ scratch }: ContractPartition): number => scratch.pitch,
            (): number => 4,
          ].map((stride) => kernel.array(2, (partition) => [MAX_COLUMNS, stride(partition)]));
          fillOffsets(area("rowOffsets"), sumRows, int(0), count);
          fillOffsets(area("rightDepthOffsets"), sumColumns, int(0), columns.count);
          fn.call(
            "packLeft",
            area("packedLeft"),
            sums,
            area("rowOffsets"),
            count,
            area("rightDepthOffsets"),
            columns.count,
          );
          this.#epilogue(area("packedLeft"), int(4 * tiling.panelRows), ["columns", columns], ["rows", strip]);
        });
      });
      packedRight.set(packedRight.add(keptPitch));
    });
  }

  /** Sweeps each row of a finished strip, once for each run of the last column axis that the block meets. */
  #epilogue(sums: Int, pitch: Int, [rowGroup, rows]: [Group, Span], [columnGroup, columns]: [Group, Span]): void {
    const { fn } = this.#kernel;
    const values = this.#values;
    const { results } = values.analysis;
    const columnSizes = this.#sizes(columnGroup);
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
      const points = { sizes: this.#sizes(rowGroup), ...rows };
      this.#withinAll(coordinates, () =>
        forEachPoint(fn, points, (_, row, inner) => values.within(row, inner), sweepRow),
      );
      column.set(column.add(count));
      return column.lt(columns.end);
    });
  }

  #operand(side: "left" | "right", lines: Group, batch: readonly Int[]): OperandCode {
    const kernel = this.#kernel;
    const source = this.#form[side];
    const { place, blocks } = originOf(kernel, source.format, (partition) => partition[side].access);
    const strides = batch.map((_, axis) => kernel.int((partition) => partition[side].batchStrides[axis]));
    return {
      address: kernel.fn.let(offsetBy(place, batch, strides)),
      blocks,
      packer: source.format !== "f32" ? pack(kernel.target, side, source) : side === "left" ? "packLeft" : "packRight",
      lines: kernel.array(2 * this.#ranks[lines], (partition) => partition[side].lines),
      depth: kernel.array(2 * this.#ranks.depth, (partition) => partition[side].depth),
    };
  }

  #block(extent: "units" | "rows" | "columns", index: Int): Span {
    const kernel = this.#kernel;
    const length = kernel.int((partition) => partition[extent].block);
    return spanOf(
      kernel.fn,
      index,
      length,
      kernel.int((partition) => partition[extent].total),
    );
  }

  #sizes(group: Group): Int[] {
    return Array.from({ length: this.#ranks[group] }, (_, axis) => this.#kernel.int(({ sizes }) => sizes[group][axis]));
  }

  #withinAll(coordinates: readonly Int[], body: () => void): void {
    if (coordinates.length === 0) body();
    else this.#values.within(coordinates[0], () => this.#withinAll(coordinates.slice(1), body));
  }
}
