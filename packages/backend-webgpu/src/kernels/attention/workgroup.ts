import { type AttentionKernel, type Matrices, sizeOf } from "@kindling/graph";
import { ceilDiv, range } from "../../integers.ts";
import { Axes, isVectorAlong } from "../../wgsl/axes.ts";
import { type Launch, type Position, Shader } from "../../wgsl/shader.ts";
import { divide } from "../line/lines.ts";
import type { Target } from "../target.ts";

/** A thread's 4 by 4 part of a tile: a `vec4f` for each row. */
export type Block = readonly string[];

export const FOUR = range(4);

/**
 * A workgroup owns a tile's worth of queries or of keys, as its rows, and visits the others tile by tile. Its threads
 * are a square grid, and each has a block of every tile in registers. Products go through two tiles of workgroup memory.
 */
export class Workgroup {
  readonly shader: Shader;
  readonly kernel: AttentionKernel;
  readonly ownsKeys: boolean;
  /** The side of a tile. */
  readonly size: number;
  /** The place of its matrix in the batch, and its first row. */
  readonly index: string;
  readonly first: string;
  /** This thread's place in the grid. */
  readonly row: string;
  readonly column: string;
  readonly #grid: number;
  readonly #batch: Position;
  readonly #count: number;

  constructor(kernel: AttentionKernel, { workgroupBytes }: Target, ownsKeys: boolean) {
    const { query, key } = kernel.loads;
    const lengths = [query, key].map(rowCount);
    this.size = workgroupBytes >= 2 * 64 * 64 * 4 && Math.max(...lengths) > 32 ? 64 : 32;
    this.#grid = this.size / 4;
    const shader = new Shader({ threads: this.#grid ** 2 });
    [this.shader, this.kernel, this.ownsKeys] = [shader, kernel, ownsKeys];
    for (const name of ["left", "right"])
      shader.declare(`var<workgroup> ${name}: array<vec4f, ${this.size * this.#grid}>;`);

    const tiles = ceilDiv(lengths[Number(ownsKeys)], this.size);
    const batch = query.sizes.slice(0, -2);
    const [index, tile] = divide(shader, "group", tiles);
    this.#count = tiles * sizeOf(batch);
    this.index = index;
    // Under a causal mask the last queries take longest, so they start first.
    this.first = shader.let("first", `${ownsKeys ? tile : `(${shader.param(tiles - 1)} - ${tile})`} * ${this.size}u`);
    const all = [...Object.values(kernel.loads), ...Object.values(kernel.stores)].filter(Boolean);
    this.#batch = Axes.of(batch, range(batch.length), all).locate(shader, index);
    this.row = shader.let("row", `thread / ${this.#grid}u`);
    this.column = shader.let("column", `thread % ${this.#grid}u`);
  }

  finish(): Launch {
    return this.shader.finish(this.#count);
  }

  /** The bits of one element. */
  element(matrices: Matrices, row: string, column: string): string {
    return this.shader.load(matrices, this.#address(matrices, row, column));
  }

  /** A block of zeros for each tile across the matrices' columns. */
  zeros(matrices: Matrices): Block[] {
    return this.#slices(matrices).map(() => this.#zeroBlock());
  }

  /** The dot product of each of its own rows of one matrix with each row of another, from `first` on. */
  dots(own: Matrices, other: Matrices, first: string): Block {
    const sums = this.#zeroBlock();
    for (const slice of this.#slices(own)) {
      const quads = Math.min(this.#grid, ceilDiv(columnCount(own) - slice, 4));
      this.#multiply(sums, this.#load(own, this.first, slice), this.#load(other, first, slice), quads, true);
    }
    return sums;
  }

  /** Adds to each row of `sums` the rows of a matrix, from `first` on, each times its weight. */
  mix(sums: readonly Block[], weights: Block, other: Matrices, first: string): void {
    for (const [i, slice] of this.#slices(other).entries()) {
      this.#multiply(sums[i], i === 0 ? weights : [], this.#load(other, first, slice), this.#grid, false);
    }
  }

  /** Combines a `vec4f` among the threads of each row of the grid. */
  acrossRow(value: string, combine: (a: string, b: string) => string): string {
    const { shader } = this;
    shader.line(`left[thread] = ${value};`, "workgroupBarrier();");
    const at = (column: string): string => `left[${this.row} * ${this.#grid}u + ${column}]`;
    const result = shader.var("combined", at("0u"));
    shader.loop("other", "1u", `${this.#grid}u`, 1, (other) =>
      shader.line(`${result} = ${combine(result, at(other))};`),
    );
    shader.line("workgroupBarrier();");
    return result;
  }

  /** Whether a condition holds in any thread, as a value that all may branch on. */
  any(condition: string): string {
    const { shader } = this;
    const inRow = this.acrossRow(`vec4(f32(${condition}))`, (a, b) => `${a} + ${b}`);
    shader.line(`if (${this.column} == 0u) { right[${this.row}] = ${inRow}; }`, "workgroupBarrier();");
    shader.line(
      `if (thread == 0u) { left[0] = ${range(this.#grid)
        .map((row) => `right[${row}]`)
        .join(" + ")}; }`,
    );
    return shader.let("anywhere", "workgroupUniformLoad(&left[0]).x > 0.0");
  }

  /** Writes its own rows of a matrix. */
  store(matrices: Matrices, sums: readonly Block[]): void {
    for (const r of FOUR) {
      const row = this.shader.let("place", `${this.first} + ${this.row} * 4u + ${r}u`);
      this.shader.when([`${row} < ${this.lengthOf(matrices)}`], () => {
        for (const [i, slice] of this.#slices(matrices).entries()) {
          this.storeFour(matrices, row, `${slice}u + ${this.column} * 4u`, sums[i][r]);
        }
      });
    }
  }

  /** Writes those of four neighbours in a row that are inside it. */
  storeFour(matrices: Matrices, row: string, column: string, values: string): void {
    const { shader } = this;
    const address = shader.let("address", this.#address(matrices, row, column));
    const isInside = (e: number): string =>
      `${column} + ${e}u < ${shader.paramOf(matrices, "columns", columnCount(matrices))}`;
    if (hasVectors(matrices)) {
      shader.line(
        `if (${isInside(0)}) { ${shader.accessor("store4", matrices)}(${address}, bitcast<vec4u>(${values})); }`,
      );
    } else {
      for (const e of FOUR)
        shader.when([isInside(e)], () => shader.store(matrices, `${address} + ${e}u`, `${values}[${e}]`));
    }
  }

  lengthOf(matrices: Matrices): string {
    return this.shader.paramOf(matrices, "rows", rowCount(matrices));
  }

  #zeroBlock(): Block {
    return FOUR.map(() => this.shader.var("sums", "vec4f()"));
  }

  #slices(matrices: Matrices): number[] {
    return range(ceilDiv(columnCount(matrices), this.size)).map((i) => i * this.size);
  }

  #address(matrices: Matrices, row: string, column: string): string {
    const axis = matrices.sizes.length - 2;
    const within = [row, column].map((coordinate, i) => ({ axis: axis + i, coordinate: `(${coordinate})` }));
    return this.shader.address(matrices, [...this.#batch, ...within]);
  }

  /** This thread's block of a tile. Rows past the end repeat the last, and columns past it are 0. */
  #load(matrices: Matrices, first: string, slice: number): Block {
    const { shader } = this;
    const width = columnCount(matrices);
    const column = shader.let("feature", `${slice}u + ${this.column} * 4u`);
    return FOUR.map((r) => {
      const row = shader.let("place", `min(${first} + ${this.row} * 4u + ${r}u, ${this.lengthOf(matrices)} - 1u)`);
      const bits = hasVectors(matrices)
        ? `${shader.accessor("load4", matrices)}(${this.#address(matrices, row, `min(${column}, ${width - 4}u)`)})`
        : `vec4(${FOUR.map((e) => this.element(matrices, row, `min(${column} + ${e}u, ${width - 1}u)`))})`;
      const isInside = `${column} + vec4u(0, 1, 2, 3) < vec4(${width}u)`;
      return shader.let(
        "quad",
        `bitcast<vec4f>(${slice + this.size > width ? `select(vec4u(), ${bits}, ${isInside})` : bits})`,
      );
    });
  }

  /** `sums += left · right`, or by its transpose, over the first `quads` fours of depth. An empty block keeps the last. */
  #multiply(sums: Block, left: Block, right: Block, quads: number, transposes: boolean): void {
    const { shader, row, column } = this;
    // Each row of blocks has its columns in another order, so that reading down a tile spreads over the banks too.
    const at = (tile: string, blockRow: string, blockColumn: string, r: number): string =>
      `${tile}[(${blockRow} * 4u + ${r}u) * ${this.#grid}u + (${blockColumn} ^ ${blockRow})]`;
    for (const [tile, block] of Object.entries({ left, right })) {
      shader.line(...block.map((values, r) => `${at(tile, row, column, r)} = ${values};`));
    }
    shader.line("workgroupBarrier();");
    shader.loop("quad", "0u", `${quads}u`, 1, (quad) => {
      const a = FOUR.map((r) => shader.let("a", at("left", row, quad, r)));
      const b = FOUR.map((r) =>
        shader.let("b", transposes ? at("right", column, quad, r) : at("right", quad, column, r)),
      );
      for (const depth of FOUR) {
        const factors = transposes ? shader.let("b", `vec4(${b.map((each) => `${each}[${depth}]`)})`) : b[depth];
        shader.line(...FOUR.map((r) => `${sums[r]} = fma(vec4(${a[r]}[${depth}]), ${factors}, ${sums[r]});`));
      }
    });
    shader.line("workgroupBarrier();");
  }
}

function rowCount({ sizes }: Matrices): number {
  return sizes[sizes.length - 2];
}

function columnCount({ sizes }: Matrices): number {
  return sizes[sizes.length - 1];
}

function hasVectors(matrices: Matrices): boolean {
  return columnCount(matrices) % 4 === 0 && isVectorAlong(matrices, matrices.sizes, matrices.sizes.length - 1);
}
