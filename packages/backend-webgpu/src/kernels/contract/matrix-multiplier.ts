import { range } from "../../integers.ts";
import { toFloat16 } from "../../wgsl/scalar.ts";
import { ENABLE_SUBGROUPS, OPAQUE_ZERO, type Shader } from "../../wgsl/shader.ts";
import type { MatrixShape } from "../target.ts";
import type { Multiplier } from "./multiplier.ts";
import type { TileLoader } from "./tile-loader.ts";
import type { Tile } from "./tiles.ts";

export const MATRIX_DIRECTIVES = [
  "enable f16;",
  ENABLE_SUBGROUPS,
  "enable chromium_experimental_subgroup_matrix;",
  "diagnostic(off, chromium.subgroup_matrix_uniformity);",
];

/** Each subgroup keeps a grid of float32 matrices, and multiplies slices into them on the matrix units. */
export function matrixMultiplier(
  shader: Shader,
  tile: Tile,
  shape: MatrixShape,
  loaders: readonly TileLoader[],
  float16: boolean,
): Multiplier {
  const { size } = shape;
  shader.directive(...MATRIX_DIRECTIVES);
  const left = new StagedMatrices(shader, "left", tile, shape, loaders[0]);
  const right = new StagedMatrices(shader, "right", tile, shape, loaders[1]);
  const [height, width] = [tile.rows / tile.gridRows, tile.columns / tile.gridColumns];
  // A device that picks a smaller subgroup size has subgroups to spare. They repeat others' work and store nothing.
  const gridRow = shader.let("gridRow", `subgroup / ${tile.gridColumns}u % ${tile.gridRows}u`);
  const firstColumn = shader.let("firstColumn", `subgroup % ${tile.gridColumns}u * ${width}u`);
  const columns = range(width / size).map((j) => `${firstColumn} + ${j * size}u`);
  const sums = range(height / size).map(() =>
    columns.map(() => shader.var("sums", `subgroup_matrix_result<f32, ${size}, ${size}>()`)),
  );
  return {
    stage(): void {
      left.stage(float16);
      right.stage(float16);
    },
    multiply(): void {
      for (let depth = 0; depth < tile.depth; depth += size) {
        const b = columns.map((column) => right.read(column, depth));
        for (const [i, row] of sums.entries()) {
          const a = left.read(`${gridRow} * ${height}u + ${i * size}u`, depth);
          shader.line(...row.map((sum, j) => `${sum} = subgroupMatrixMultiplyAccumulate(${a}, ${b[j]}, ${sum});`));
        }
      }
    },
    // A matrix's elements are opaque, so they reach the epilogue through workgroup memory, a band of rows at a time.
    drain(finish: Parameters<Multiplier["drain"]>[0]): void {
      const bandLength = tile.gridRows * size * tile.columns;
      shader.declare(`var<workgroup> band: array<f32, ${bandLength}>;`);
      for (const [i, row] of sums.entries()) {
        shader.when([`subgroup < ${tile.gridRows * tile.gridColumns}u`], () => {
          for (const [j, sum] of row.entries()) {
            const offset = `${gridRow} * ${size * tile.columns}u + ${columns[j]}`;
            shader.line(`subgroupMatrixStore<row_major>(&band, ${offset}, ${sum}, ${tile.columns}u);`);
          }
        });
        shader.line("workgroupBarrier();");
        shader.loop("at", "thread * 4u", `${bandLength}u`, tile.threads * 4, (at) => {
          const line = shader.let("line", `${at} / ${tile.columns}u`);
          const values = `vec4(${range(4).map((e) => `band[${at} + ${e}u]`)})`;
          finish(
            `${line} / ${size}u * ${height}u + ${i * size}u + ${line} % ${size}u`,
            `${at} % ${tile.columns}u`,
            values,
          );
        });
        shader.line("workgroupBarrier();");
      }
    },
  };
}

/** An operand's slice in workgroup memory, in lines that run the way its memory does. */
class StagedMatrices {
  readonly #shader: Shader;
  readonly #role: "left" | "right";
  readonly #shape: MatrixShape;
  readonly #loader: TileLoader;
  readonly #lineLength: number;

  constructor(shader: Shader, role: "left" | "right", tile: Tile, shape: MatrixShape, loader: TileLoader) {
    this.#shader = shader;
    this.#role = role;
    this.#shape = shape;
    this.#loader = loader;
    const [lines, length] = loader.alongDepth ? [loader.extent, tile.depth] : [tile.depth, loader.extent];
    this.#lineLength = length + tile.padding;
    shader.declare(`var<workgroup> ${role}Slice: array<${shape.operands}, ${lines * this.#lineLength}>;`);
  }

  stage(float16: boolean): void {
    const shader = this.#shader;
    this.#loader.deliver(({ outer, depth, register }) => {
      const values = shader.let("values", float16 ? this.#rounded(register) : register);
      const at = shader.let("at", this.#offset(outer, depth));
      shader.line(...range(4).map((e) => `${this.#role}Slice[${at} + ${e}u] = ${values}[${e}];`));
    });
  }

  read(outer: string, depth: number): string {
    const { size, operands } = this.#shape;
    const type = `subgroup_matrix_${this.#role}<${operands}, ${size}, ${size}>`;
    const order = this.#loader.alongDepth === (this.#role === "left") ? "row_major" : "col_major";
    const place = `&${this.#role}Slice, ${this.#offset(outer, `${depth}u`)}, ${this.#lineLength}u`;
    return this.#shader.let(this.#role, `subgroupMatrixLoad<${type}, ${order}>(${place})`);
  }

  #rounded(values: string): string {
    if (this.#shape.operands === "f16") return toFloat16(values);
    // A compiler drops a conversion to float16 that it can see is undone.
    return `vec4f(bitcast<vec4h>(bitcast<vec2u>(${toFloat16(values)}) | vec2(${OPAQUE_ZERO})))`;
  }

  #offset(outer: string, depth: string): string {
    const [line, within] = this.#loader.alongDepth ? [outer, depth] : [depth, outer];
    return `(${line}) * ${this.#lineLength}u + ${within}`;
  }
}
