import { Axes } from "../../wgsl/axes.ts";
import { affinesOf, Point, withLoweredMath } from "../../wgsl/point.ts";
import type { Value } from "../../wgsl/scalar.ts";
import type { Shader } from "../../wgsl/shader.ts";
import type { Problem } from "./problem.ts";

/** Declares `finish(part, batch, row, column, sums)`, which runs the epilogue on four neighbouring columns. */
export function declareEpilogue(shader: Shader, problem: Problem): void {
  const kernel = withLoweredMath(problem.kernel);
  const { sizes, program, parts } = kernel;
  const [batches, rows, columns] = [problem.batchAxes, problem.rows.axes, problem.columns.axes].map((axes) =>
    Axes.of(sizes, axes, affinesOf(kernel)),
  );
  const inner = columns.innermost;
  const vectorAxis = inner && inner.size % 4 === 0 && (parts?.stride ?? 0) % 4 === 0 ? inner.axis : undefined;

  shader.function("finish(part: u32, batch: u32, row: u32, column: u32, sums: vec4f)", () => {
    const columnCount = shader.param(columns.count);
    shader.line(`if (row >= ${shader.param(rows.count)} || column >= ${columnCount}) { return; }`);
    const rowPosition = [...batches.locate(shader, "batch"), ...rows.locate(shader, "row")];
    const finishAt = (column: string, code: string): void => {
      const sums: Value = { code, type: "f32", wide: vectorAxis !== undefined };
      const point = new Point(shader, kernel, {
        position: [...rowPosition, ...columns.locate(shader, column)],
        vectorAxis,
        inherited: (instruction) => (program.instructions[instruction].op === "product" ? sums : undefined),
      });
      point.evaluateAll();
      const offset = parts && `part * ${shader.param(parts.stride)}`;
      for (const store of kernel.stores.keys()) point.store(store, { offset });
    };
    if (vectorAxis !== undefined) finishAt("column", "sums");
    else shader.loop("e", "0u", `min(4u, ${columnCount} - column)`, 1, (e) => finishAt(`column + ${e}`, `sums[${e}]`));
  });
}
