import type { FunctionBuilder } from "../../builder/function.ts";
import { type Int, int } from "../../builder/int.ts";
import { coordinatesOf, offsetBy, spanOf } from "../../codegen/iteration.ts";
import { type GeneratedKernel, KernelBuilder, type PartitionedKernel } from "../../codegen/kernel-builder.ts";
import type { Target } from "../../codegen/target.ts";
import { TABLE_BYTES } from "./blocks.ts";
import { Epilogue, type EpilogueClass, epilogueClassOf, type Group, type Span } from "./epilogue.ts";
import { isPacked, multiply } from "./micro-kernel.ts";
import type { Fold, Orientation } from "./orientation.ts";
import { pack, type Source, sourceOf } from "./pack.ts";
import { type ContractPartition, partitionContraction } from "./partition.ts";
import { originOf } from "./reader.ts";
import { roundPanels } from "./round.ts";
import { type Area, areasOf, MAX_COLUMNS, tilingOf } from "./tiling.ts";

type Form = Pick<ContractPartition, "leftForm" | "transposes" | "bfloat16"> &
  Pick<Orientation, "isPrepacked" | "groupWidth" | "fold"> &
  Readonly<Record<"left" | "right", Source>>;

const MULTIPLIERS = { packed: "multiply", inPlace: "multiplyInPlace", depthwise: "multiplyDepthwise" };

interface OperandCode {
  readonly address: Int;
  readonly lines: Int;
  readonly depth: Int;
  pack(panels: Int, lineOffsets: Int, lines: Int, depthOffsets: Int, depth: Int): void;
}

/** The generators that a folded product needs. */
type Folding = Readonly<Record<"foldPanel" | "multiplyFolded", (target: Target, fold: Fold) => FunctionBuilder>>;

export function contractKernel(
  orientation: Orientation,
  target: Target,
  folding?: Folding,
): PartitionedKernel<ContractPartition> {
  const partition = partitionContraction(orientation, target);
  const epilogue = epilogueClassOf(partition);
  const { leftForm, transposes, bfloat16, left, right } = partition;
  const { isPrepacked, groupWidth, fold } = orientation;
  const form = {
    isPrepacked,
    groupWidth,
    fold,
    leftForm,
    transposes,
    bfloat16,
    left: sourceOf(left.access),
    right: sourceOf(right.access),
  };
  return {
    key: `contract ${JSON.stringify(form)} ${epilogue.key}`,
    target,
    partition,
    generate: () => new ContractGenerator(epilogue, form, target, folding).generate(),
  };
}

/** Emits the blocking loops, which call the library to pack and multiply, and the epilogue. */
class ContractGenerator {
  readonly #kernel: KernelBuilder<ContractPartition>;
  readonly #epilogue: Epilogue<ContractPartition>;
  readonly #ranks: EpilogueClass["ranks"];
  readonly #form: Form;
  readonly #pitch: Int;
  readonly #folding: Folding | undefined;

  constructor(epilogue: EpilogueClass, form: Form, target: Target, folding?: Folding) {
    this.#kernel = new KernelBuilder(target);
    this.#epilogue = new Epilogue(this.#kernel, epilogue);
    this.#ranks = epilogue.ranks;
    this.#form = form;
    this.#folding = folding;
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
      const coordinates = coordinatesOf(fn, unit, [...this.#epilogue.sizes("batch"), ...blockCounts]);
      const [columnBlock, rowBlock] = coordinates.splice(-2);
      const isNew = kernel.isNewKey(unit.sub(rowBlock));
      this.#epilogue.within(coordinates, () =>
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
    const { leftForm, isPrepacked, groupWidth, fold } = this.#form;
    const folding = fold && this.#folding;
    const area = (name: Area): Int => kernel.scratch.add(areasOf(tiling)[name]);
    const fillOffsets = (table: Int, axes: Int, start: Int, count: Int): void =>
      fn.call("fillOffsets", table, axes, start, count);
    const [left, right] = [this.#operand("left", "rows", batch), this.#operand("right", "columns", batch)];
    const wholeDepth = kernel.int(({ depth }) => depth.total);
    const part = spanOf(
      fn,
      batch[0],
      kernel.int(({ partDepth }) => partDepth),
      wholeDepth,
    );
    const depthBlock = kernel.int(({ depth }) => depth.block);
    const keptPitch = kernel.int(({ scratch }) => scratch.keptPitch);
    const allSums = area("packedRight").add(kernel.int(({ scratch }) => scratch.packed));
    const depthOffsets = fn.variable(area("packedRight"));
    const packedRight = depthOffsets.add(TABLE_BYTES);

    if (!isPrepacked) fn.if(isNew, () => fillOffsets(area("columnOffsets"), right.lines, columns.start, columns.count));
    fn.for(part.start, part.end, depthBlock, (k) => {
      const depth = fn.let(part.end.sub(k).min(depthBlock));
      fn.if(isNew.or(keptPitch.eq(0)), () => {
        fillOffsets(depthOffsets, left.depth, k, depth);
        if (isPrepacked) return;
        fillOffsets(area("rightDepthOffsets"), right.depth, k, depth);
        right.pack(packedRight, area("columnOffsets"), columns.count, area("rightDepthOffsets"), depth);
        if (folding) fn.call(folding.foldPanel(kernel.target, fold), packedRight, depth);
      });

      fn.for(rows.start, rows.end, tiling.stripRows, (row) => {
        const count = fn.let(rows.end.sub(row).min(tiling.stripRows));
        fillOffsets(area("rowOffsets"), left.lines, row, count);
        if (isPacked(leftForm)) left.pack(area("packedLeft"), area("rowOffsets"), count, depthOffsets, depth);

        // With one block of depth no sums are kept, so every strip can use the same, warm, place.
        const sums = fn.let(allSums.add(depth.eq(part.count).select(0, row.sub(rows.start).mul(this.#pitch))));
        const inPlace = leftForm === "depthwise" ? left.address.add(columns.start.shl(2)) : left.address;
        const leftStrip = [this.#pitch, isPacked(leftForm) ? area("packedLeft") : inPlace, count];
        const multiplier = folding
          ? folding.multiplyFolded(kernel.target, fold)
          : leftForm === "paired" || groupWidth
            ? multiply(kernel.target, leftForm, groupWidth)
            : MULTIPLIERS[leftForm];
        const multiplyBy = (corner: Int, panels: Int, width: Int): void =>
          fn.call(
            multiplier,
            corner,
            ...leftStrip,
            panels,
            width,
            depth,
            k.ne(part.start),
            area("rowOffsets"),
            depthOffsets,
          );
        if (isPrepacked) {
          const { tileColumns } = tiling;
          fn.for(0, columns.count, tileColumns, (column) => {
            const panel = right.address.add(columns.start.add(column).mul(wholeDepth).add(k.mul(tileColumns)).shl(2));
            multiplyBy(sums.add(column.shl(2)), panel, columns.count.sub(column).min(tileColumns));
          });
        } else multiplyBy(sums, packedRight, columns.count);
        fn.if(k.add(depth).eq(part.end), () => {
          const strip = { start: row, count, end: fn.let(row.add(count)) };
          if (!this.#form.transposes) {
            const together = kernel.int(({ epilogueRows }) => epilogueRows);
            return fn.for(row, strip.end, together, (start) => {
              const end = fn.let(start.add(together).min(strip.end));
              const some = { start, end, count: fn.let(end.sub(start)) };
              const first = fn.let(sums.add(start.sub(row).mul(this.#pitch)));
              this.#epilogue.run(first, this.#pitch, ["rows", some], ["columns", columns]);
            });
          }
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
          this.#epilogue.run(area("packedLeft"), int(4 * tiling.panelRows), ["columns", columns], ["rows", strip]);
        });
      });
      depthOffsets.set(depthOffsets.add(keptPitch));
    });
  }

  #operand(side: "left" | "right", lines: Group, batch: readonly Int[]): OperandCode {
    const kernel = this.#kernel;
    const { fn, target } = kernel;
    const { [side]: source, leftForm, bfloat16 } = this.#form;
    const { place, blocks } = originOf(kernel, source.format, (partition) => partition[side].access);
    const strides = batch.map((_, axis) => kernel.int((partition) => partition[side].batchStrides[axis]));
    const address = fn.let(offsetBy(place, batch, strides));
    return {
      address,
      pack(panels: Int, lineOffsets: Int, count: Int, depthOffsets: Int, depth: Int): void {
        // The library has only what float32 needs, as every program waits for it to compile.
        const packer =
          source.format !== "f32" ? pack(target, side, source) : side === "left" ? "packLeft" : "packRight";
        fn.call(packer, panels, address, lineOffsets, count, depthOffsets, depth, ...blocks);
        const pairs = leftForm === "paired";
        if (pairs || (bfloat16 && source.format !== "bf16"))
          fn.call(roundPanels(target, side, pairs), panels, count, depth);
      },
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
}
