import { type Expr, encode, round } from "@kindling/graph";
import { FunctionBuilder } from "../../builder/function.ts";
import { vec, ZERO } from "../../builder/vector.ts";
import type { Target } from "../../codegen/target.ts";
import { applyToVectors } from "../../codegen/vector-ops.ts";
import { panelBytes, tilingOf } from "./tiling.ts";

const rounded = (x: Expr): Expr => round("bf16", x);
const paired = (x: Expr, y: Expr): Expr => encode("bf16", x).or(encode("bf16", y).shl(16));

/**
 * `roundPanels(panels, lines, depth)` rounds packed floats to bfloat16, in place. With `pairs`, each two steps of depth
 * become one, whose words hold both values.
 */
export function roundPanels(target: Target, side: "left" | "right", pairs: boolean): FunctionBuilder {
  const { lanes, panelRows, tileColumns } = tilingOf(target);
  const width = side === "left" ? panelRows : tileColumns;
  const step = 4 * width;
  const fn = new FunctionBuilder(3, lanes);
  const [panels, lines, depth] = fn.parameters;
  const offsets = Array.from({ length: width / lanes }, (_, i) => 4 * lanes * i);
  const pitch = fn.let(panelBytes(depth, width, lanes));
  const panel = fn.variable(panels);
  fn.for(0, lines, width, () => {
    if (pairs) {
      const beyond = panel.add(depth.mul(step));
      fn.if(depth.and(1), () => {
        for (const offset of offsets) fn.do(vec.store(beyond, ZERO, offset));
      });
    }
    fn.for(0, depth.mul(step), pairs ? 2 * step : step, (position) => {
      const [from, to] = [fn.let(panel.add(position)), fn.let(panel.add(position.shr(Number(pairs))))];
      for (const offset of offsets) {
        const values = (pairs ? [0, step] : [0]).map((further) => vec.load(from, offset + further));
        const word = applyToVectors(
          { fn, target },
          values.map(() => "f32"),
          pairs ? paired : rounded,
          values,
        );
        fn.do(vec.store(to, word, offset));
      }
    });
    panel.set(panel.add(pitch));
  });
  return fn;
}
