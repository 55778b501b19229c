import { ceilDiv } from "../../integers.ts";
import { Axes } from "../../wgsl/axes.ts";
import { type Launch, Shader } from "../../wgsl/shader.ts";
import { partBounds } from "../loop/parts.ts";
import { declareEpilogue } from "./epilogue.ts";
import { matrixMultiplier } from "./matrix-multiplier.ts";
import type { Problem } from "./problem.ts";
import { registerMultiplier } from "./register-multiplier.ts";
import { TileLoader } from "./tile-loader.ts";
import type { Tile } from "./tiles.ts";

/** One workgroup for each tile of each part. While it multiplies one slice, the next is on its way to registers. */
export function tiledLaunch(problem: Problem, tile: Tile): Launch {
  const { kernel, rows, columns, batches, cut } = problem;
  const shader = new Shader({ threads: tile.threads });
  const [tilesDown, tilesAcross] = [ceilDiv(rows.count, tile.rows), ceilDiv(columns.count, tile.columns)];

  const rest = shader.var("rest", "group");
  const take = (name: string, count: number): string => {
    const divisor = shader.param(count);
    const digit = shader.let(name, `${rest} % ${divisor}`);
    shader.line(`${rest} /= ${divisor};`);
    return digit;
  };
  const firstColumn = shader.let("firstColumn", `${take("across", tilesAcross)} * ${tile.columns}u`);
  const firstRow = shader.let("firstRow", `${take("down", tilesDown)} * ${tile.rows}u`);
  const batchIndex = take("batch", batches);
  const part = shader.let("part", rest);

  const batch = Axes.of(kernel.sizes, problem.batchAxes, [kernel.left, kernel.right]).locate(shader, batchIndex);
  const { begin, end } = partBounds(shader, cut, part);
  const start = shader.let("start", `${begin} & ~3u`);
  const loaders = [
    { side: rows, first: firstRow, extent: tile.rows },
    { side: columns, first: firstColumn, extent: tile.columns },
  ].map((panel) => new TileLoader(shader, problem, tile, { ...panel, batch, begin, end, start }));
  const fetch = (slice: string): void => {
    for (const loader of loaders) loader.fetch(slice);
  };
  const multiplier = tile.matrices
    ? matrixMultiplier(shader, tile, tile.matrices, loaders, kernel.float16)
    : registerMultiplier(shader, tile, loaders, kernel.float16);

  fetch(start);
  shader.loop("slice", start, end, tile.depth, (slice) => {
    multiplier.stage();
    shader.line("workgroupBarrier();");
    const next = shader.let("next", `${slice} + ${tile.depth}u`);
    shader.when([`${next} < ${end}`], () => fetch(next));
    multiplier.multiply();
    shader.line("workgroupBarrier();");
  });

  declareEpilogue(shader, problem);
  multiplier.drain((row, column, sums) => {
    shader.line(`finish(${part}, ${batchIndex}, ${firstRow} + ${row}, ${firstColumn} + ${column}, ${sums});`);
  });
  return shader.finish(tilesAcross * tilesDown * batches * cut.parts);
}
