import { range } from "../../integers.ts";
import { toFloat16 } from "../../wgsl/scalar.ts";
import type { Shader } from "../../wgsl/shader.ts";
import type { Multiplier } from "./multiplier.ts";
import type { TileLoader } from "./tile-loader.ts";
import type { Tile } from "./tiles.ts";

/** The element at one of four rows or columns and one of four depths. */
type TileReader = (outer: number, depth: number) => string;

/** Each thread keeps up to 8 by 8 sums in registers, in blocks of 4 by 4 that interleave with its neighbours'. */
export function registerMultiplier(
  shader: Shader,
  tile: Tile,
  loaders: readonly TileLoader[],
  float16: boolean,
): Multiplier {
  const [left, right] = loaders.map((loader, i) => new StagedSlice(shader, `slice${i}`, tile, loader, float16));
  const blocksOf = (first: string, extent: number, grid: number): string[] =>
    range(extent / grid / 4).map((i) => shader.let("block", `${first} + ${i * grid}u`));
  const rowBlocks = blocksOf(`thread / ${tile.gridColumns}u`, tile.rows, tile.gridRows);
  const columnBlocks = blocksOf(`thread % ${tile.gridColumns}u`, tile.columns, tile.gridColumns);
  const sums = rowBlocks.flatMap((_, i) =>
    range(4).flatMap((row) => columnBlocks.map((_, j) => ({ i, row, j, name: shader.var("sums", "vec4f()") }))),
  );
  return {
    stage(): void {
      left.stage();
      right.stage();
    },
    multiply(): void {
      shader.loop("quad", "0u", `${tile.depth / 4}u`, 1, (quad) => {
        const a = rowBlocks.map((block) => left.read(block, quad));
        const b = columnBlocks.map((block) => right.read(block, quad));
        for (const depth of range(4)) {
          const columns = b.map((block) => shader.let("columns", `vec4(${range(4).map((e) => block(e, depth))})`));
          for (const { i, row, j, name } of sums)
            shader.line(`${name} = fma(vec4(${a[i](row, depth)}), ${columns[j]}, ${name});`);
        }
      });
    },
    drain(finish: Parameters<Multiplier["drain"]>[0]): void {
      for (const { i, row, j, name } of sums) finish(`${rowBlocks[i]} * 4u + ${row}u`, `${columnBlocks[j]} * 4u`, name);
    },
  };
}

/**
 * An operand's slice in workgroup memory, as the vectors it was loaded in. The four vectors of a 4 by 4 block lie in
 * four lines, at the block's number, so that neighbouring threads read neighbouring banks in either direction.
 */
class StagedSlice {
  readonly #shader: Shader;
  readonly #name: string;
  readonly #loader: TileLoader;
  readonly #float16: boolean;
  readonly #quadsDeep: number;
  readonly #lineLength: number;

  constructor(shader: Shader, name: string, tile: Tile, loader: TileLoader, float16: boolean) {
    this.#shader = shader;
    this.#name = name;
    this.#loader = loader;
    this.#float16 = float16;
    this.#quadsDeep = tile.depth / 4;
    this.#lineLength = (loader.extent + tile.padding) / 4;
    if (float16) shader.directive("enable f16;");
    shader.declare(`var<workgroup> ${name}: array<${float16 ? "vec4h" : "vec4f"}, ${tile.depth * this.#lineLength}>;`);
  }

  stage(): void {
    this.#loader.deliver(({ outer, depth, register }) => {
      const vector = `${this.#loader.alongDepth ? outer : depth} % 4u`;
      const value = this.#float16 ? toFloat16(register) : register;
      this.#shader.line(`${this.#at(`${outer} / 4u`, `${depth} / 4u`, vector)} = ${value};`);
    });
  }

  read(block: string, quad: string): TileReader {
    const vectors = range(4).map((e) => this.#shader.let("vector", `vec4f(${this.#at(block, quad, `${e}u`)})`));
    return (outer, depth) => (this.#loader.alongDepth ? `${vectors[outer]}[${depth}]` : `${vectors[depth]}[${outer}]`);
  }

  #at(block: string, quad: string, vector: string): string {
    const line = this.#loader.alongDepth ? `${vector} * ${this.#quadsDeep}u + ${quad}` : `${quad} * 4u + ${vector}`;
    return `${this.#name}[(${line}) * ${this.#lineLength}u + ${block}]`;
  }
}
